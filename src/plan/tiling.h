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
    // The same, with no slot crossing a page.
    wire::Slots one_gather_source(uint64_t rows, uint64_t pitch);
    wire::Slots two_gather_sources(uint64_t rows, uint64_t pitch);

    // A table that gathers a box into a dense array. Its directions come innermost first.
    struct Direction {
        uint32_t extent, source_stride;
    };
    wire::Offsets offsets(const std::vector<Direction>& box);

    [[nodiscard]] bool fits() const { return !too_large_ && end_ <= resources_.vtcm_share; }

private:
    uint64_t place(uint64_t bytes, bool within_page);

    const wire::Resources& resources_;
    uint64_t end_ = 0;
    bool too_large_ = false;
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

// The least tile that covers an extent in as few tiles as one of `most` would.
constexpr uint32_t even_tile(uint32_t extent, uint64_t most) {
    return divide_up(extent, divide_up(extent, std::clamp<uint64_t>(most, 1, extent)));
}

// Rows an odd multiple of 8 bytes apart let a gather read a column from 32 different banks. Short rows are left dense,
// for DMA's sake.
constexpr uint32_t gather_pitch(uint32_t row_bytes) {
    return row_bytes < wire::kVectorBytes ? row_bytes : round_up(row_bytes, 8) | 8;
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

// Tiles of at most this many elements, as long as can be along the inner dimensions.
inline wire::Grid<4> fill_grid(const wire::Dims<4>& extent, uint32_t elements) {
    wire::Dims<4> tile{};
    for (uint32_t d = 0; d < 4; elements /= extent[d++]) tile[d] = even_tile(extent[d], elements);
    return make_grid(extent, tile);
}

}  // namespace basalt::plan
