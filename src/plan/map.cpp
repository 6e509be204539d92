#include "plan/map.h"

#include <cmath>
#include <numeric>

#include "plan/tiling.h"

namespace basalt::plan {
namespace {

using Dims = wire::Dims<wire::kMaxRank>;
using Order = std::vector<uint32_t>;  // of axes, innermost first

constexpr uint32_t kLeastRun = 256;
constexpr uint32_t kRepeatsPerTile = 16;

// Joins neighbours that every operand walks as one.
std::vector<Axis> coalesce(const std::vector<Axis>& axes) {
    std::vector<Axis> joined;
    for (const Axis& axis : axes) {
        if (axis.extent == 1) continue;
        const auto continues = [&](uint32_t inner, uint32_t outer) {
            return uint64_t{inner} * joined.back().extent == outer;
        };
        if (!joined.empty() && std::ranges::equal(joined.back().stride, axis.stride, continues)) {
            joined.back().extent *= axis.extent;
        } else {
            joined.push_back(axis);
        }
    }
    return joined;
}

std::vector<Axis> own_axes(const wire::View& view) {
    std::vector<Axis> axes(4);
    for (uint32_t d = 0; d < 4; ++d) axes[d] = {view.extent[d], {view.stride[d], 0, 0}};
    return coalesce(axes);
}

class MapPlanner {
public:
    // The DSP walks the axes in order. Those along which an input repeats come first, so that it stays in VTCM.
    MapPlanner(const Map& map, std::vector<Axis> axes) : map_(map) {
        std::ranges::sort(axes, {}, [](const Axis& axis) { return axis.stride[0]; });
        axes_ = coalesce(axes);
        std::ranges::sort(axes_, {},
                          [&](const Axis& axis) { return std::pair(axis.stride[map.in.size()] != 0, axis.stride[0]); });
        extent_.fill(1);
        for (size_t d = 0; d < axes_.size(); ++d) extent_[d] = axes_[d].extent;
        out_order_ = memory_order(0);
        std::ranges::copy_if(out_order_, std::back_inserter(repeats_),
                             [&](uint32_t d) { return axes_[d].stride[map.in.size()] == 0; });
        require(out_order_.size() == axes_.size(), "the output's elements overlap");
    }

    wire::MapLaunch plan(const wire::Resources& resources) {
        uint32_t widest = computes() ? sizeof(float) : map_.out.view.element_bytes;
        for (const Part& in : map_.in) widest = std::max(widest, in.view.element_bytes);

        wire::MapLaunch launch{};
        fit_vtcm(resources, preferred_tile_bytes(resources, product(extent_) * widest),
                 [&](uint32_t tile_bytes, VtcmLayout& layout) {
                     choose_tile(std::max(tile_bytes / widest, 1U));
                     launch = lay_out(layout);
                 });
        return launch;
    }

private:
    static uint64_t product(const Dims& dims) {
        return std::accumulate(dims.begin(), dims.end(), uint64_t{1}, std::multiplies{});
    }

    [[nodiscard]] bool computes() const { return map_.op != wire::MapOp::kCopy && map_.op != wire::MapOp::kZero; }
    [[nodiscard]] const Part& part(uint32_t number) const { return number == 0 ? map_.out : map_.in[number - 1]; }

    // The axes along which an operand really moves.
    [[nodiscard]] Order memory_order(uint32_t number) const {
        Order order;
        for (uint32_t d = 0; d < axes_.size(); ++d) {
            if (axes_[d].stride[number] != 0) order.push_back(d);
        }
        std::ranges::sort(order, {},
                          [&](uint32_t d) { return std::pair(axes_[d].stride[number], axes_[d].stride[0]); });
        return order;
    }

    [[nodiscard]] bool can_gather(uint32_t number) const {
        return part(number).view.element_bytes == 2 || part(number).view.element_bytes == 4;
    }

    // Is the input contiguous along another axis than the output? Then DMA alone would move single elements.
    [[nodiscard]] bool transposed(uint32_t number) const {
        const Order order = memory_order(number);
        return can_gather(number) && !order.empty() && axes_[out_order_[0]].stride[number] != 0 &&
               order[0] != out_order_[0] && axes_[order[0]].stride[number] == part(number).view.element_bytes;
    }

    // Widens the tile along an order until its runs have `run` elements, or it has `limit` in all.
    void grow(const Order& order, uint64_t run, uint64_t limit) {
        for (const uint32_t d : order) {
            const uint64_t room = std::min(run, limit / (product(tile_) / tile_[d]));
            const uint64_t whole_vectors =
                room > kPaddedValues && room < extent_[d] ? room - room % kPaddedValues : room;
            tile_[d] = std::clamp<uint64_t>(whole_vectors, tile_[d], extent_[d]);
            if (tile_[d] < extent_[d]) return;
            run /= tile_[d];
        }
    }

    void choose_tile(uint32_t elements) {
        tile_.fill(1);
        std::vector<Order> crosswise;
        for (uint32_t number = 1; number <= map_.in.size(); ++number) {
            if (transposed(number)) crosswise.push_back(memory_order(number));
        }
        // A square tile gives both sides of a transpose long runs.
        const auto side = std::bit_floor(static_cast<uint32_t>(std::sqrt(elements)));
        if (!crosswise.empty()) grow(out_order_, side, elements);
        for (const Order& order : crosswise) grow(order, side, elements);
        // A tile that takes in some repeats of an input fetches it that much less often.
        grow(out_order_, kLeastRun, elements);
        if (can_gather(map_.in.size())) grow(repeats_, kRepeatsPerTile, elements);
        grow(out_order_, elements, elements);
        for (const Order& order : crosswise) grow(order, elements, elements);

        // Even out the tiles, since an edge tile costs as much to arrange as a full one.
        for (size_t d = 0; d < axes_.size(); ++d) {
            const uint32_t even = even_tile(extent_[d], tile_[d]);
            tile_[d] = std::min(tile_[d], d == out_order_[0] ? round_up(even, kPaddedValues) : even);
        }
    }

    // Strides that pack the tile in an order. Returns its size.
    uint32_t pack(const Order& order, uint32_t element_bytes, bool skew, Dims& strides) const {
        uint32_t bytes = element_bytes;
        for (const uint32_t d : order) {
            if (skew && tile_[d] > 1 && bytes >= wire::kVectorBytes) {
                bytes = gather_pitch(bytes);
                skew = false;
            }
            strides[d] = bytes;
            bytes *= tile_[d];
        }
        return bytes;
    }

    // Whole vectors that come round again and again need no gather.
    [[nodiscard]] bool repeats_vectors(const wire::MapOperand& in, uint32_t staged_bytes) const {
        Dims dense{};
        pack(out_order_, in.element_bytes, false, dense);
        return staged_bytes % wire::kVectorBytes == 0 && std::ranges::all_of(out_order_, [&](uint32_t d) {
                   return tile_[d] == 1 || in.staged_stride[d] == (dense[d] < staged_bytes ? dense[d] : 0);
               });
    }

    [[nodiscard]] wire::MapOperand describe(uint32_t number, VtcmLayout& layout) const {
        wire::MapOperand operand{};
        operand.address = part(number).view.address;
        operand.element_bytes = part(number).view.element_bytes;
        operand.type = part(number).type;
        for (size_t d = 0; d < axes_.size(); ++d) operand.stride[d] = axes_[d].stride[number];
        pack(out_order_, operand.element_bytes, false, operand.staged_stride);
        if (computes() && operand.type != wire::Type::kF32)
            operand.floats = layout.one_slot(1, tile_bytes(sizeof(float)));
        return operand;
    }

    wire::Arrangement stage_input(uint32_t number, wire::MapOperand& in, VtcmLayout& layout) const {
        wire::Arrangement how{};
        const bool repeats =
            std::ranges::any_of(out_order_, [&](uint32_t d) { return tile_[d] > 1 && in.stride[d] == 0; });
        if (!transposed(number) && !(repeats && can_gather(number))) {
            in.staged = layout.two_slots(1, tile_bytes(in.element_bytes));
            return how;
        }

        in.staged_stride = {};
        how.staged_bytes = pack(memory_order(number), in.element_bytes, transposed(number), in.staged_stride);
        in.staged = layout.two_gather_sources(1, how.staged_bytes);
        how.arranged = layout.two_slots(1, tile_bytes(in.element_bytes));
        how.kind = wire::Arrangement::Kind::kRepeat;
        if (!repeats_vectors(in, how.staged_bytes)) {
            how.kind = wire::Arrangement::Kind::kGather;
            std::vector<VtcmLayout::Direction> box;
            for (const uint32_t d : out_order_) box.push_back({tile_[d], in.staged_stride[d]});
            how.offsets = layout.offsets(box);
        }
        return how;
    }

    [[nodiscard]] uint64_t tile_bytes(uint32_t element_bytes) const {
        return padded_bytes(product(tile_), element_bytes);
    }

    wire::MapLaunch lay_out(VtcmLayout& layout) const {
        wire::MapLaunch launch{};
        launch.grid = make_grid(extent_, tile_);
        launch.rank = axes_.size();
        launch.inputs = map_.in.size();
        launch.tile_elements = product(tile_);
        launch.op = map_.op;
        launch.scale = map_.scale;
        launch.bias = map_.bias;
        launch.out = describe(0, layout);
        if (map_.op != wire::MapOp::kCopy || map_.in[0].type != map_.out.type) {
            launch.out.staged = layout.two_slots(1, tile_bytes(launch.out.element_bytes));
        }
        for (uint32_t i = 0; i < launch.inputs; ++i) {
            launch.in[i] = describe(i + 1, layout);
            launch.arrangement[i] = stage_input(i + 1, launch.in[i], layout);
        }
        return launch;
    }

    const Map& map_;
    std::vector<Axis> axes_;
    Order out_order_;
    Order repeats_;  // the axes along which the last input does not move
    Dims extent_{};
    Dims tile_{};
};

}  // namespace

Part::Part(const Job& job, uint32_t number)
    : operand(number),
      type(wire_type(plan::operand(job.node, number)->type)),
      view(view_of(plan::operand(job.node, number))) {}

Part Part::slice(uint32_t dimension, uint32_t first, uint32_t count) const {
    Part part = *this;
    part.view.address += uint64_t{first} * view.stride[dimension];
    part.view.extent[dimension] = count;
    return part;
}

void add_map(const Job& job, const Map& map) {
    std::vector<Axis> axes;
    const wire::View& out = map.out.view;
    for (uint32_t d = 0; d < 4; ++d) {
        if (out.extent[d] == 0) return;
        const uint32_t period = map.in.empty() ? 1 : map.in.back().view.extent[d];
        Axis within{period, {out.stride[d], 0, 0}};
        for (size_t i = 0; i < map.in.size(); ++i) within.stride[i + 1] = map.in[i].view.stride[d];
        Axis across{out.extent[d] / period, {}};
        for (size_t i = 0; i < std::max<size_t>(map.in.size(), 1); ++i) across.stride[i] = within.stride[i] * period;
        axes.insert(axes.end(), {within, across});
    }
    add_map(job, map, std::move(axes));
}

void add_map(const Job& job, const Map& map, std::vector<Axis> axes) {
    const wire::MapLaunch launch = MapPlanner(map, std::move(axes)).plan(job.resources);
    const auto operand_of = [&](size_t i) { return i < map.in.size() ? map.in[i].operand : kResult; };
    job.plan.add(launch, {{launch.out.address, map.out.operand},
                          {launch.in[0].address, operand_of(0)},
                          {launch.in[1].address, operand_of(1)}});
}

std::optional<std::vector<Axis>> reshaping_axes(const Part& out, const Part& in) {
    std::vector<Axis> out_axes = own_axes(out.view);
    std::vector<Axis> in_axes = own_axes(in.view);
    std::vector<Axis> axes;
    for (auto o = out_axes.begin(), i = in_axes.begin(); o != out_axes.end();) {
        const uint32_t common = std::gcd(o->extent, i->extent);
        if (common == 1) return std::nullopt;
        axes.push_back({common, {o->stride[0], i->stride[0], 0}});
        for (auto* axis : {&o, &i}) {
            (*axis)->stride[0] *= common;
            (*axis)->extent /= common;
            if ((*axis)->extent == 1) ++*axis;
        }
    }
    return axes;
}

}  // namespace basalt::plan
