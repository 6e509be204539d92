#include <cmath>
#include <numbers>

#include "plan/ops.h"
#include "plan/tiling.h"

namespace basalt::plan {
namespace {

// What a tile may hold.
enum class Span { kAnyRows, kRowsOfOnePlane, kWholeRowsOfOnePlane };

// `lay_out_more(rows, columns, layout)` adds an op's own buffers.
template <class LayOutMore>
wire::RowsLaunch plan_rows(const Job& job, Span span, LayOutMore lay_out_more) {
    wire::RowsLaunch launch{};
    launch.out = view_of(&job.node);
    launch.in = view_of(&job.source(0));
    const wire::Dims<4>& extent = launch.in.extent;
    const uint64_t row_bytes = padded_bytes(extent[0], sizeof(float));
    const uint64_t preferred = preferred_tile_bytes(job.resources, row_bytes * ggml_nrows(&job.node));

    fit_vtcm(job.resources, std::max(preferred, row_bytes), [&](uint32_t tile_bytes, VtcmLayout& layout) {
        const bool whole = row_bytes <= tile_bytes || span == Span::kWholeRowsOfOnePlane;
        launch.piece_columns = whole ? extent[0] : multiple_within(tile_bytes / sizeof(float), kPaddedValues);
        launch.pieces = divide_up(extent[0], launch.piece_columns);

        wire::Dims<4> tile{extent[0], static_cast<uint32_t>(tile_bytes / row_bytes), 1, 1};
        for (uint32_t d = 2; span == Span::kAnyRows && d < 4; ++d) tile[d] = tile[d - 1] / extent[d - 1];
        launch.grid = make_grid(extent, tile);

        const uint32_t rows = launch.grid.tile[1] * launch.grid.tile[2] * launch.grid.tile[3];
        launch.out_slots = layout.two_slots(rows, padded_bytes(launch.piece_columns, launch.out.element_bytes));
        launch.in_slots = layout.two_slots(rows, padded_bytes(launch.piece_columns, launch.in.element_bytes));
        lay_out_more(rows, launch.piece_columns, layout);
    });
    return launch;
}

// ROPE's parameters, by their place in the node.
enum RopeParameter : uint32_t {
    kRotatedColumns = 1,
    kMode = 2,
    kTrainedContext = 4,
    kBase = 5,
    kFrequencyScale = 6,
    kExtrapolation = 7,
    kAttentionFactor = 8,
    kBetaFast = 9,
    kBetaSlow = 10,
    kFirstColumn = 15,
};

// An angle is the position times a rate of its pair's, under YaRN too: that only blends two such rates.
std::vector<float> turns_per_position(const Job& job, uint32_t pairs) {
    std::array<float, 2> ramp{};
    ggml_rope_yarn_corr_dims(job.integer(kRotatedColumns), job.integer(kTrainedContext), job.real(kBase),
                             job.real(kBetaFast), job.real(kBetaSlow), ramp.data());
    // Rounded to F32 as ggml does, since a far position magnifies the difference.
    const double ratio = std::pow(job.real(kBase), -1.0F / static_cast<float>(pairs));

    std::vector<float> turns(round_up(pairs, wire::kVectorBytes / sizeof(float)));
    for (uint32_t i = 0; i < pairs; ++i) {
        double scale = job.real(kFrequencyScale);
        if (job.real(kExtrapolation) != 0) {
            const double along = (static_cast<double>(i) - ramp[0]) / std::max(0.001F, ramp[1] - ramp[0]);
            scale = std::lerp(scale, 1.0, (1 - std::clamp(along, 0.0, 1.0)) * job.real(kExtrapolation));
        }
        turns[i] = static_cast<float>(std::pow(ratio, i) * scale / (2 * std::numbers::pi));
    }
    return turns;
}

}  // namespace

void plan_rms_norm(const Job& job) {
    type_among(job.source(0), {GGML_TYPE_F32}, "input");
    const wire::RmsNormLaunch launch{.rows = plan_rows(job, Span::kAnyRows, [](uint32_t, uint32_t, VtcmLayout&) {}),
                                     .epsilon = job.real(0),
                                     .inverse_columns = 1.0F / static_cast<float>(job.node.ne[0])};
    job.plan.add(launch, {{launch.rows.out.address, kResult}, {launch.rows.in.address, 0}});
}

void plan_soft_max(const Job& job) {
    type_among(job.source(0), {GGML_TYPE_F32}, "input");
    wire::SoftMaxLaunch launch{};
    launch.mask = view_of(job.node.src[1]);
    launch.sinks = view_of(job.node.src[2]);
    if (launch.mask.present) type_among(job.source(1), {GGML_TYPE_F32, GGML_TYPE_F16}, "mask");
    if (launch.sinks.present) type_among(job.source(2), {GGML_TYPE_F32}, "sinks");
    launch.scale = job.real(0);
    launch.alibi = alibi_for(job.real(1), job.node.ne[2]);
    launch.rows = plan_rows(job, Span::kRowsOfOnePlane, [&](uint32_t rows, uint32_t columns, VtcmLayout& layout) {
        launch.mask_slots = layout.two_slots(rows, padded_bytes(columns, launch.mask.element_bytes));
        launch.sink_slots = layout.two_slots(1, sizeof(float));
    });
    job.plan.add(launch, {{launch.rows.out.address, kResult},
                          {launch.rows.in.address, 0},
                          {launch.mask.address, 1},
                          {launch.sinks.address, 2}});
}

void plan_rope(const Job& job) {
    const int32_t mode = job.integer(kMode);
    require(mode == GGML_ROPE_TYPE_NORMAL || mode == GGML_ROPE_TYPE_NEOX, "no kernel has multi-section rotation");
    const int64_t first = job.integer(kFirstColumn);
    const int64_t rotated = job.integer(kRotatedColumns);
    require(first >= 0 && rotated > 0 && rotated % 2 == 0 && first + rotated <= job.node.ne[0],
            "the rotated columns are not whole pairs within a row");

    wire::RopeLaunch launch{};
    launch.type = type_among(job.source(0), {GGML_TYPE_F32, GGML_TYPE_F16}, "input");
    launch.positions = view_of(job.node.src[1]);
    launch.factors = view_of(job.node.src[2]);
    launch.first_column = first;
    launch.pairs = rotated / 2;
    launch.adjacent = mode == GGML_ROPE_TYPE_NORMAL;
    launch.magnitude = job.real(kAttentionFactor);
    if (job.real(kExtrapolation) != 0) launch.magnitude *= 1 - 0.1F * std::log(job.real(kFrequencyScale));

    launch.rows = plan_rows(job, Span::kWholeRowsOfOnePlane, [&](uint32_t rows, uint32_t columns, VtcmLayout& layout) {
        launch.position_slots = layout.two_slots(1, sizeof(int32_t));
        for (wire::Slots* by_pair : {&launch.rates, &launch.cosines, &launch.sines}) {
            *by_pair = layout.one_slot(1, launch.pairs * sizeof(float));
        }
        if (launch.type != wire::Type::kF32) launch.work = layout.one_slot(rows, padded_bytes(columns, sizeof(float)));
    });
    job.plan.add(launch,
                 {{launch.rows.out.address, kResult},
                  {launch.rows.in.address, 0},
                  {launch.positions.address, 1},
                  {launch.factors.address, 2}},
                 turns_per_position(job, launch.pairs));
}

}  // namespace basalt::plan
