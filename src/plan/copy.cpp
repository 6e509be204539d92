#include "plan/map.h"
#include "plan/ops.h"
#include "plan/tiling.h"

namespace basalt::plan {
namespace {

void add_reshape(const Job& job, const Part& out, const Part& in) {
    const uint32_t elements = ggml_nelements(&job.node) / ggml_blck_size(job.node.type);
    const uint32_t widest = std::max(out.view.element_bytes, in.view.element_bytes);
    wire::ReshapeLaunch launch{};
    launch.out = out.view;
    launch.in = in.view;
    launch.out_type = out.type;
    launch.in_type = in.type;
    fit_vtcm(job.resources, preferred_tile_bytes(job.resources, uint64_t{elements} * widest),
             [&](uint32_t tile_bytes, VtcmLayout& layout) {
                 launch.grid = make_grid<1>({elements}, {tile_bytes / widest});
                 launch.out_slots = layout.two_slots(1, padded_bytes(launch.grid.tile[0], out.view.element_bytes));
                 launch.in_slots = layout.two_slots(1, padded_bytes(launch.grid.tile[0], in.view.element_bytes));
             });
    job.plan.add(launch, {{launch.out.address, out.operand}, {launch.in.address, in.operand}});
}

void add_copy(const Job& job, const Part& out, const Part& in) {
    add_map(job, {.op = wire::MapOp::kCopy, .out = out, .in = {in}});
}

struct Span {
    uint32_t first, count;
};
using Spans = std::array<Span, 4>;

Part slice(Part part, const Spans& spans) {
    for (uint32_t d = 0; d < 4; ++d) part = part.slice(d, spans[d].first, spans[d].count);
    return part;
}

// Calls `visit` with the eight slabs, some perhaps empty, that surround a box within a part.
template <class Visit>
void for_each_slab_around(const Spans& box, const Part& whole, Visit visit) {
    Spans slab{};
    for (uint32_t d = 0; d < 4; ++d) slab[d] = {0, whole.view.extent[d]};
    for (uint32_t d = 4; d-- > 0;) {
        const uint32_t end = box[d].first + box[d].count;
        for (const Span side : {Span{0, box[d].first}, Span{end, whole.view.extent[d] - end}}) {
            slab[d] = side;
            visit(slab);
        }
        slab[d] = box[d];
    }
}

void add_wrap(const Job& job, const std::array<int64_t, 4>& shift) {
    wire::WrapLaunch launch{};
    launch.out = view_of(&job.node);
    launch.in = view_of(&job.source(0));
    const wire::Dims<4>& extent = launch.in.extent;
    for (uint32_t d = 0; d < 4; ++d) launch.shift[d] = (shift[d] % extent[d] + extent[d]) % extent[d];

    const uint32_t element_bytes = launch.in.element_bytes;
    fit_vtcm(job.resources, preferred_tile_bytes(job.resources, ggml_nelements(&job.source(0)) * element_bytes),
             [&](uint32_t tile_bytes, VtcmLayout& layout) {
                 launch.grid = fill_grid(extent, tile_bytes / element_bytes);
                 const auto& tile = launch.grid.tile;
                 launch.slots = layout.two_slots(tile[1] * tile[2] * tile[3], tile[0] * element_bytes);
             });
    job.plan.add(launch, {{launch.out.address, kResult}, {launch.in.address, 0}});
}

// The box of `whole` that `part` is, if it has the same strides.
std::optional<Spans> box_within(const wire::View& whole, const wire::View& part) {
    Spans box{};
    uint64_t offset = part.address;
    for (uint32_t d = 4; d-- > 0; offset %= whole.stride[d]) {
        box[d] = {static_cast<uint32_t>(offset / whole.stride[d]), part.extent[d]};
        if ((part.extent[d] > 1 && part.stride[d] != whole.stride[d]) || box[d].first + box[d].count > whole.extent[d])
            return std::nullopt;
    }
    return offset == 0 ? std::optional(box) : std::nullopt;
}

bool is_number(ggml_type type) { return wire_type(type) != wire::Type::kOpaque && !ggml_is_quantized(type); }

}  // namespace

void plan_repeat(const Job& job) { add_copy(job, {job, kResult}, {job, 0}); }

void plan_concat(const Job& job) {
    const uint32_t d = job.integer(0);
    const Part out(job, kResult);
    const Part first(job, 0);
    const Part second(job, 1);
    add_copy(job, out.slice(d, 0, first.view.extent[d]), first);
    add_copy(job, out.slice(d, first.view.extent[d], second.view.extent[d]), second);
}

void plan_roll(const Job& job) {
    type_if(!ggml_is_quantized(job.node.type), job.node, "input");
    add_wrap(job, {job.integer(0), job.integer(1), job.integer(2), job.integer(3)});
}

void plan_pad(const Job& job) {
    type_if(!ggml_is_quantized(job.node.type), job.node, "input");
    const Part out(job, kResult);
    const Part in(job, 0);
    const std::array<int64_t, 4> before{job.integer(0), job.integer(2), job.integer(4), job.integer(6)};
    if (const bool circular = job.integer(8) != 0; circular) return add_wrap(job, before);

    // Negative padding crops.
    Spans inside{};
    Spans kept{};
    for (uint32_t d = 0; d < 4; ++d) {
        const auto within_out = [&](int64_t at) {
            return static_cast<uint32_t>(std::clamp<int64_t>(at, 0, out.view.extent[d]));
        };
        const uint32_t first = within_out(before[d]);
        inside[d] = {first, within_out(before[d] + in.view.extent[d]) - first};
        kept[d] = {static_cast<uint32_t>(first - before[d]), inside[d].count};
    }
    for_each_slab_around(inside, out, [&](const Spans& slab) {
        add_map(job, {.op = wire::MapOp::kZero, .out = slice(out, slab), .in = {}});
    });
    add_copy(job, slice(out, inside), slice(in, kept));
}

void plan_set(const Job& job) {
    type_if(!ggml_is_quantized(job.node.type), job.node, "input");
    type_among(job.source(1), {job.node.type}, "patch");
    const Part out(job, kResult);
    const Part old(job, 0);
    const Part patch(job, 1);
    require(ggml_is_contiguous(&job.node), "the result is not contiguous");

    Part target = out;
    target.view.extent = patch.view.extent;
    target.view.address = static_cast<uint32_t>(job.integer(3));
    uint64_t end = target.view.address + uint64_t{patch.view.extent[0]} * patch.view.element_bytes;
    for (uint32_t d = 1; d < 4; ++d) {
        target.view.stride[d] = job.integer(d - 1);
        end += uint64_t{patch.view.extent[d] - 1} * target.view.stride[d];
    }
    const bool empty = ggml_is_empty(&job.source(1));
    require(empty || end <= ggml_nbytes(&job.node), "the patch reaches outside the result");

    if (const bool in_place = job.integer(4) != 0; !in_place) {
        if (const auto box = empty ? std::nullopt : box_within(out.view, target.view)) {
            for_each_slab_around(*box, out,
                                 [&](const Spans& slab) { add_copy(job, slice(out, slab), slice(old, slab)); });
        } else {
            add_copy(job, out, old);
        }
    }
    add_copy(job, target, patch);
}

void plan_copy(const Job& job) {
    if (job.node.type != job.source(0).type) {
        if (ggml_is_quantized(job.source(0).type)) return plan_dequantise(job);
        type_if(is_number(job.source(0).type), job.source(0), "input");
        type_if(is_number(job.node.type), job.node, "result");
    }
    const Part out(job, kResult);
    const Part in(job, 0);
    if (auto axes = reshaping_axes(out, in)) {
        add_map(job, {.op = wire::MapOp::kCopy, .out = out, .in = {in}}, std::move(*axes));
    } else {
        add_reshape(job, out, in);
    }
}

}  // namespace basalt::plan
