// Rearranges a tile in VTCM by gathering: transposes it, broadcasts it, or picks one tap of a window.
#pragma once

#include "dsp/kernels/prelude.h"

namespace basalt::kernels {

// For elements of 2 or 4 bytes. Its table is made on first use, so a thread that gets no tile pays nothing.
class Arranger {
public:
    Arranger(const Worker& worker, const wire::Offsets& offsets, uint32_t element_bytes = sizeof(float))
        : offsets_(offsets), table_(worker.tile(offsets.slots).data), element_bytes_(element_bytes) {}

    void operator()(std::byte* to, GatherSource from);

    // A word for each element.
    const std::byte* table();

private:
    const wire::Offsets& offsets_;
    std::byte* table_;
    uint32_t element_bytes_;
    bool tabulated_ = false;
};

}  // namespace basalt::kernels
