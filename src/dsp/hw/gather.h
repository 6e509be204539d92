// Gathers within VTCM. They run behind the program: call finish_gathers before DMA takes their results.
#pragma once

#include "dsp/hw/vector.h"

namespace basalt::hw {

// It must lie within one page. A lane whose offset is outside it leaves its destination unchanged.
struct GatherSource {
    const std::byte* start;
    uint32_t bytes;

    [[nodiscard]] GatherSource from(uint32_t offset) const { return {start + offset, bytes - offset}; }
};

inline void gather_words(std::byte* aligned, GatherSource source, I32 offsets) {
    Q6_vgather_ARMVw(aligned, reinterpret_cast<uintptr_t>(source.start), source.bytes - 1, offsets.raw);
}

// offsets.lo serves the even halfwords and offsets.hi the odd ones.
inline void gather_halfwords(std::byte* aligned, GatherSource source, Pair<I32> offsets) {
    Q6_vgather_ARMWw(aligned, reinterpret_cast<uintptr_t>(source.start), source.bytes - 1,
                     Q6_W_vcombine_VV(offsets.hi.raw, offsets.lo.raw));
}

// Waits for this thread's gathers. `aligned` is any vector of VTCM that no DMA is using.
inline void finish_gathers(const std::byte* aligned) {
    HVX_Vector unused;
    asm volatile("vmem(%1+#0):scatter_release\n\t%0 = vmem(%1+#0)" : "=v"(unused) : "r"(aligned) : "memory");
}

}  // namespace basalt::hw
