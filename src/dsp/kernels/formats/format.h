// What the kernels need from a format that has panels. wire/panel.h describes the panels.
#pragma once

#include "dsp/kernels/prelude.h"

namespace basalt::kernels {

// One block of activations, for the scalar core to read. Weights are stored unsigned, so each dot product starts from
// minus their bias times the sum of these values.
struct alignas(8) BlockValues {
    std::array<uint64_t, 4> eights;

    [[nodiscard]] uint32_t four(uint32_t j) const { return static_cast<uint32_t>(eights[j / 2] >> (j % 2 * 32)); }
};

struct alignas(32) BlockSummary {
    uint64_t starts;  // one load fetches both
    Half scale;

    [[nodiscard]] int32_t lower_start() const { return static_cast<int32_t>(starts); }
    [[nodiscard]] int32_t upper_start() const { return static_cast<int32_t>(starts >> 32); }
};

// Where the 64 rows of one block lie in a tile of rows as ggml stores them.
struct PlainBlock {
    GatherSource source;
    I32 row_offsets;  // of rows 0 to 31
    I32 half_panel;   // the distance to rows 32 to 63

    // Bytes `at` to `at + 3` of each row's block. Blocks are only halfword aligned.
    void gather_word(std::byte* to, uint32_t at, bool upper) const {
        const I32 rows = upper ? row_offsets + half_panel : row_offsets;
        gather_halfwords(to, source.from(at), {rows, rows + splat(2)});
    }

    void gather_scales(std::byte* to) const { gather_halfwords(to, source, {row_offsets, row_offsets + half_panel}); }
};

template <class F>
concept Format =
    requires(std::byte* panel, const std::byte* bytes, BlockValues x, BlockSummary summary, PlainBlock plain) {
        F::kType;
        // What `dot` needs taken off for the lower and the upper 32 rows, and the factor that its upper result carries.
        F::kLowerBias;
        F::kUpperBias;
        F::kUpperGain;
        { F::dot(bytes, x, summary) } -> std::same_as<Pair<I32>>;
        // A panel's value vectors are made from plain rows in two passes, so that the gathers have time to land.
        F::gather(panel, plain);
        F::finish_gathered(panel);
        // The 32 integers of one of the two rows in a panel's lane.
        { F::lane_values(bytes, true) } -> std::same_as<I32>;
    };

inline constexpr uint32_t kScaleBytes = sizeof(Half);

template <Format F>
inline constexpr uint32_t kPanelBytes = wire::panel_bytes(F::kType);

// The number of the vector that holds a panel's scales.
template <Format F>
inline constexpr uint32_t kScaleVector = kPanelBytes<F> / kVectorBytes - 1;

}  // namespace basalt::kernels
