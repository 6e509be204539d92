// Rearranges a tile in VTCM by gathering: transposes it, broadcasts it, or both.
#pragma once

#include "dsp/kernels/prelude.h"

namespace basalt::kernels {

// Writes a pattern's offsets for `count` elements of 2 or 4 bytes, a word for each, in the order that `arrange` reads.
void tabulate(std::byte* offsets, const wire::Pattern& pattern, uint32_t count, uint32_t element_bytes);

void arrange(std::byte* to, GatherSource from, const std::byte* offsets, uint32_t count, uint32_t element_bytes);

}  // namespace basalt::kernels
