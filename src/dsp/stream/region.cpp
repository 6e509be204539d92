#include "dsp/stream/region.h"

namespace basalt::stream {

// Removes the dimensions that carry on at these strides, and returns the product of their extents.
uint32_t Region::take_continuation(uint32_t ddr_stride, uint32_t vtcm_stride) {
    uint32_t extent = 1;
    for (uint32_t i = 0; i < rank_;) {
        const Dimension d = dimensions_[i];
        if (d.ddr_stride == ddr_stride * extent && d.vtcm_stride == vtcm_stride * extent) {
            extent *= d.extent;
            dimensions_[i] = dimensions_[--rank_];
            i = 0;
        } else {
            ++i;
        }
    }
    return extent;
}

Region::Dimension Region::take_rows() {
    Dimension rows{.extent = 1, .ddr_stride = 0, .vtcm_stride = 0};
    run_ *= take_continuation(run_, run_);

    const auto fits = [&](uint32_t stride) { return run_ <= stride && stride <= hw::kMaxDmaStride; };
    uint32_t chosen = rank_;
    for (uint32_t i = 0; i < rank_; ++i) {
        const Dimension& d = dimensions_[i];
        if (d.extent > rows.extent && fits(d.ddr_stride) && fits(d.vtcm_stride)) {
            rows = d;
            chosen = i;
        }
    }
    if (chosen < rank_) {
        dimensions_[chosen] = dimensions_[--rank_];
        rows.extent *= take_continuation(rows.ddr_stride * rows.extent, rows.vtcm_stride * rows.extent);
    }
    return rows;
}

}  // namespace basalt::stream
