// Passes over aligned arrays in VTCM. They work on 64 values at a time, so the arrays must have room for that.
#pragma once

#include "dsp/kernels/prelude.h"

namespace basalt::kernels {

// Between any of the types that are not quantised. Equal types are copied.
void convert(std::byte* to, Type to_type, const std::byte* from, Type from_type, uint32_t count);

void fill(std::byte* to, uint32_t bytes, U8 pattern);

void copy_vectors(std::byte* to, const std::byte* from, uint32_t bytes);

// Zeroes each row from `bytes` to the end of that vector, so that whole vectors can be multiplied.
void clear_tails(Tile tile, uint32_t rows, uint32_t bytes);

}  // namespace basalt::kernels
