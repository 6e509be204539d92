#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "dsp/hw/dma.h"
#include "wire/geometry.h"

namespace basalt::stream {

// Runs of bytes in DDR and their places in VTCM. Any strides will do, in any order, 0 included.
class Region {
public:
    struct Dimension {
        uint32_t extent, ddr_stride, vtcm_stride;
    };

    Region(hw::Ddr ddr, std::byte* vtcm, uint32_t run_bytes) : ddr_(ddr), vtcm_(vtcm), run_(run_bytes) {}

    // Repeats all that the region holds so far.
    Region& repeat(Dimension d) {
        if (d.extent == 1) return *this;
        if (d.ddr_stride == run_ && d.vtcm_stride == run_) {
            run_ *= d.extent;
        } else {
            dimensions_[rank_++] = d;
        }
        return *this;
    }

private:
    friend class Channel;

    // Lengthens the run as far as both sides are contiguous, then removes and returns the dimension that gives one
    // descriptor the most rows.
    Dimension take_rows();
    uint32_t take_continuation(uint32_t ddr_stride, uint32_t vtcm_stride);

    hw::Ddr ddr_;
    std::byte* vtcm_;
    uint32_t run_;
    uint32_t rank_ = 0;
    std::array<Dimension, wire::kMaxRank> dimensions_;
};

}  // namespace basalt::stream
