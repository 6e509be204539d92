// Pooling and SSM_CONV.
#include <cmath>
#include <utility>

#include "plan/ops.h"
#include "plan/tiling.h"

namespace basalt::plan {
namespace {

using Pool = wire::PoolLaunch;

constexpr uint32_t kFloatBytes = sizeof(float);
constexpr uint32_t kLanes = wire::kVectorBytes / kFloatBytes;

// Neighbouring tiles fetch their windows' overlap twice. A tile this many times the overlap makes that negligible.
constexpr uint32_t kOverlapsPerTile = 32;

constexpr uint64_t kLargestTileBytes = 576 * 1024;

uint32_t overlap(uint32_t taps, uint32_t stride) { return taps - std::min(taps, stride); }

wire::Window window_of(int64_t taps, int64_t stride, int64_t padding) {
    constexpr int64_t kLimit = 1 << 29;
    require(taps > 0 && stride > 0 && taps < kLimit && stride < kLimit && std::abs(padding) < kLimit,
            "the window's size, stride or padding is out of range");
    wire::Window window{};
    window.taps = taps;
    window.stride = stride;
    window.padding = static_cast<int32_t>(padding);
    return window;
}

void cut_window(wire::Window& window, uint64_t most_taps) {
    window.pieces = divide_up(window.taps, std::clamp<uint64_t>(most_taps, 1, window.taps));
    window.piece_taps = divide_up(window.taps, window.pieces);
    window.pieces = divide_up(window.taps, window.piece_taps);
}

// Sets the window's span to at most `most_span`, and returns how many outputs that serves.
uint32_t fit_outputs(wire::Window& window, uint32_t outputs, uint64_t most_span) {
    const uint64_t room = std::max<uint64_t>(most_span, window.piece_taps) - window.piece_taps;
    const uint32_t tile = even_tile(outputs, room / window.stride + 1);
    window.span = (tile - 1) * window.stride + window.piece_taps;
    return tile;
}

uint64_t comfortable_span(const wire::Window& window) {
    return window.piece_taps + uint64_t{kOverlapsPerTile} * overlap(window.piece_taps, window.stride);
}

// Joins the dimensions from `first` on, where both tensors allow it, so that more planes share a tile.
void join_planes(wire::View& a, wire::View& b, uint32_t first) {
    const auto continues = [](const wire::View& view, uint32_t d) {
        return uint64_t{view.stride[d]} * view.extent[d] == view.stride[d + 1];
    };
    for (uint32_t d = 3; d > first; --d) {
        if (!continues(a, d - 1) || !continues(b, d - 1)) continue;
        for (wire::View* view : {&a, &b}) view->extent[d - 1] *= std::exchange(view->extent[d], 1);
    }
}

// Global pooling of contiguous planes is one window over one long row.
void flatten_global(Pool& pool) {
    wire::View& in = pool.in;
    // A fractional padding is stored as 0, and still adds outputs.
    if (pool.out.extent[0] != 1 || pool.out.extent[1] != 1 || pool.x.taps != in.extent[0] ||
        pool.y.taps != in.extent[1] || pool.x.padding != 0 || pool.y.padding != 0 ||
        uint64_t{in.stride[0]} * in.extent[0] != in.stride[1] || in.stride[0] == 0) {
        return;
    }
    in.extent[0] *= std::exchange(in.extent[1], 1);
    pool.x.taps = pool.x.stride = in.extent[0];
    pool.y.taps = pool.y.stride = 1;
}

void choose_pool_tile(Pool& pool, uint32_t elements) {
    wire::Window& x = pool.x;
    wire::Window& y = pool.y;
    const wire::Dims<4>& extent = pool.out.extent;
    cut_window(x, elements);
    cut_window(y, elements / x.piece_taps);

    // As wide as leaves a comfortable height, or else square.
    const uint64_t whole_height = uint64_t{extent[1] - 1} * y.stride + y.piece_taps;
    const auto side = static_cast<uint64_t>(std::sqrt(elements));
    const uint64_t height = std::max<uint64_t>(std::min({whole_height, comfortable_span(y), side}), y.piece_taps);
    wire::Dims<4> tile{};
    tile[0] = fit_outputs(x, extent[0], elements / height);
    tile[1] = fit_outputs(y, extent[1], elements / x.span);
    tile[2] = even_tile(extent[2], elements / (x.span * y.span));
    tile[3] = tile[2] == extent[2] ? elements / (x.span * y.span * tile[2]) : 1;
    pool.grid = make_grid(extent, tile);
}

void lay_out_pool(Pool& pool, VtcmLayout& layout) {
    const wire::Window& x = pool.x;
    const wire::Window& y = pool.y;
    const auto [columns, rows, planes_in_batch, batches] = pool.grid.tile;
    const uint32_t planes = planes_in_batch * batches;
    const uint32_t lines = planes * rows;
    const uint32_t line_bytes = x.span * kFloatBytes;

    pool.down = y.piece_taps == 1 && y.span == rows ? Pool::Down::kNothing
                : x.span >= kLanes                  ? Pool::Down::kVectors
                                                    : Pool::Down::kGather;
    const bool tiles_exactly = x.pieces == 1 && x.span == columns * x.taps && (x.stride == x.taps || columns == 1) &&
                               std::has_single_bit(x.taps);
    pool.along = tiles_exactly                ? Pool::Along::kHalving
                 : x.piece_taps >= 2 * kLanes ? Pool::Along::kRuns
                                              : Pool::Along::kGather;

    pool.out_slots = layout.two_slots(lines, columns * kFloatBytes);
    pool.in_slots = layout.two_gather_sources(planes * y.span, x.span * pool.in.element_bytes);
    if (pool.in_type != wire::Type::kF32) pool.floats = layout.one_gather_source(planes * y.span, line_bytes);
    if (pool.down != Pool::Down::kNothing) pool.lines = layout.one_gather_source(lines, line_bytes);
    if (x.pieces * y.pieces > 1) pool.partial = layout.one_slot(lines, columns * kFloatBytes);
    if (pool.down == Pool::Down::kGather) {
        pool.down_offsets =
            layout.offsets({{x.span, kFloatBytes}, {rows, y.stride * line_bytes}, {planes, y.span * line_bytes}});
    }
    if (pool.along == Pool::Along::kGather)
        pool.along_offsets = layout.offsets({{columns, x.stride * kFloatBytes}, {lines, line_bytes}});
    if (pool.down == Pool::Down::kGather || pool.along == Pool::Along::kGather) {
        pool.taps = layout.one_slot(lines, pool.down == Pool::Down::kGather ? line_bytes : columns * kFloatBytes);
    }
    if (pool.result == Pool::Result::kMeanInside) pool.columns = layout.offsets({{columns, x.stride}, {lines, 0}});
}

}  // namespace

void plan_pool(const Job& job) {
    const bool flat = job.node.op == GGML_OP_POOL_1D;
    Pool pool{};
    pool.in_type = type_among(job.source(0), {GGML_TYPE_F32, GGML_TYPE_F16}, "input");
    pool.out = view_of(&job.node);
    pool.in = view_of(&job.source(0));
    pool.x = flat ? window_of(job.integer(1), job.integer(2), job.integer(3))
                  : window_of(job.integer(1), job.integer(3), job.integer(5));
    pool.y = flat ? window_of(1, 1, 0) : window_of(job.integer(2), job.integer(4), job.integer(6));
    pool.inverse_area = 1 / (static_cast<float>(pool.x.taps) * static_cast<float>(pool.y.taps));
    // POOL_1D leaves the padding out of a mean, and POOL_2D counts it.
    const bool pads = pool.x.padding > 0 || pool.x.taps - pool.x.padding > pool.in.extent[0];
    pool.result = job.integer(0) == GGML_OP_POOL_MAX ? Pool::Result::kMax
                  : flat && pads                     ? Pool::Result::kMeanInside
                                                     : Pool::Result::kMean;
    join_planes(pool.out, pool.in, flat ? 1 : 2);
    if (!flat) flatten_global(pool);

    const uint64_t bytes = std::max(ggml_nelements(&job.node), ggml_nelements(&job.source(0))) * kFloatBytes;
    // Windows that overlap a lot want larger tiles than usual.
    const uint64_t roomy = std::min(uint64_t{overlap(pool.x.taps, pool.x.stride)} * overlap(pool.y.taps, pool.y.stride),
                                    kLargestTileBytes) *
                           kOverlapsPerTile * kOverlapsPerTile * kFloatBytes;
    const Pool untiled = pool;
    fit_vtcm(job.resources,
             std::max<uint64_t>(preferred_tile_bytes(job.resources, bytes), std::min(roomy, kLargestTileBytes)),
             [&](uint32_t tile_bytes, VtcmLayout& layout) {
                 pool = untiled;
                 choose_pool_tile(pool, std::max(tile_bytes / kFloatBytes, 1U));
                 lay_out_pool(pool, layout);
             });
    job.plan.add(pool, {{pool.out.address, kResult}, {pool.in.address, 0}});
}

void plan_ssm_conv(const Job& job) {
    type_among(job.source(0), {GGML_TYPE_F32}, "input");
    type_among(job.source(1), {GGML_TYPE_F32}, "weights");
    wire::SsmConvLaunch conv{};
    conv.out = view_of(&job.node);
    conv.in = view_of(&job.source(0));
    conv.weights = view_of(&job.source(1));
    conv.window = window_of(conv.weights.extent[0], 1, 0);
    const auto [channels, tokens, sequences, unused] = conv.out.extent;

    const uint64_t bytes = ggml_nelements(&job.source(0)) * kFloatBytes;
    fit_vtcm(job.resources, preferred_tile_bytes(job.resources, bytes), [&](uint32_t tile_bytes, VtcmLayout& layout) {
        const uint32_t elements = tile_bytes / kFloatBytes;
        cut_window(conv.window, elements / kLanes / 2);
        const uint32_t tile_tokens = fit_outputs(conv.window, tokens, elements / kLanes);
        const uint32_t tile_channels = multiple_within(elements / conv.window.span, kLanes);
        conv.grid = make_grid<4>({tokens, sequences, channels, 1}, {tile_tokens, 1, tile_channels, 1});

        const uint32_t rows = conv.grid.tile[2];
        const uint32_t lanes = round_up(rows, kLanes);
        const auto transposed = [&](uint32_t length, wire::Slots& staged, wire::Slots& result) {
            staged = layout.two_gather_sources(rows, gather_pitch(length * kFloatBytes));
            result = layout.one_slot(length, lanes * kFloatBytes);
            return layout.offsets({{lanes, staged.pitch}, {length, kFloatBytes}});
        };
        conv.in_offsets = transposed(conv.window.span, conv.in_slots, conv.by_token);
        conv.weight_offsets = transposed(conv.window.piece_taps, conv.weight_slots, conv.by_tap);
        conv.out_slots = layout.two_slots(tile_tokens, lanes * kFloatBytes);
    });
    job.plan.add(conv, {{conv.out.address, kResult}, {conv.in.address, 0}, {conv.weights.address, 1}});
}

}  // namespace basalt::plan
