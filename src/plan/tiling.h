// Choosing tiles, and placing them in a thread's share of VTCM.
#pragma once

#include "plan/job.h"

namespace basalt::plan {

using wire::divide_up;
using wire::round_up;

// Kernels convert 64 values at a time, so rows of floats are padded to that.
inline constexpr uint32_t kPaddedValues = 64;

constexpr uint64_t padded_bytes(uint64_t values, uint32_t value_bytes) {
    return (values + kPaddedValues - 1) / kPaddedValues * kPaddedValues * value_bytes;
}

class VtcmLayout {
public:
    explicit VtcmLayout(const wire::Resources& resources) : resources_(resources) {}

    wire::Slots one_slot(uint64_t rows, uint64_t pitch);
    wire::Slots two_slots(uint64_t rows, uint64_t pitch);
    // Two slots, neither of which crosses a page.
    wire::Slots two_gather_sources(uint64_t rows, uint64_t pitch);

    [[nodiscard]] bool fits() const { return !crosses_page_ && end_ <= resources_.vtcm_share; }

private:
    uint64_t place(uint64_t bytes, bool within_page);

    const wire::Resources& resources_;
    uint64_t end_ = 0;
    bool crosses_page_ = false;
};

// Calls lay_out(tile_bytes, layout) with smaller and smaller tiles, until its buffers fit.
template <class LayOut>
void fit_vtcm(const wire::Resources& resources, uint64_t tile_bytes, LayOut lay_out) {
    for (tile_bytes = std::min<uint64_t>(tile_bytes, resources.vtcm_share); tile_bytes > 0; tile_bytes /= 2) {
        VtcmLayout layout(resources);
        lay_out(static_cast<uint32_t>(tile_bytes), layout);
        if (layout.fits()) return;
    }
    throw Refusal("even its smallest tile is too large for this session's VTCM");
}

// Large enough to hide a step's overhead, and small enough to give every thread one.
uint32_t preferred_tile_bytes(const wire::Resources& resources, uint64_t total_bytes);

// The multiple of `step` that is at most `limit`, or one step if none is.
constexpr uint32_t multiple_within(uint64_t limit, uint32_t step) {
    return static_cast<uint32_t>(std::max<uint64_t>(limit / step, 1) * step);
}

template <size_t Rank>
wire::Grid<Rank> make_grid(const std::array<uint32_t, Rank>& extent, const std::array<uint32_t, Rank>& tile) {
    wire::Grid<Rank> grid{.extent = extent, .tile = {}, .tiles = {}, .count = 1};
    for (size_t d = 0; d < Rank; ++d) {
        grid.tile[d] = std::clamp(tile[d], 1U, extent[d]);
        grid.tiles[d] = divide_up(extent[d], grid.tile[d]);
        grid.count *= grid.tiles[d];
    }
    return grid;
}

}  // namespace basalt::plan
