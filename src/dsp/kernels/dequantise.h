#pragma once

#include "dsp/kernels/prelude.h"

namespace basalt::kernels {

// Blocks as ggml stores them, to aligned F32.
void dequantise(std::byte* to, const std::byte* from, Type type, uint32_t blocks, uint32_t block_bytes,
                uint32_t block_values);

// The same for one of the two rows in a lane of panels.
void dequantise_lane(std::byte* to, const std::byte* from, Type type, uint32_t blocks, bool upper);

}  // namespace basalt::kernels
