#pragma once

#include "dsp/kernels/prelude.h"

namespace basalt::kernels {

// Lane r of the result is the dot product of row r with x, for the first `rows` of 32. Rows and x are `vectors` long
// and padded with zeros, and the tile has room for a multiple of 8 rows. V is F16 or F32.
template <class V>
F32 dot_rows(Tile tile, uint32_t rows, const std::byte* x, uint32_t vectors);

}  // namespace basalt::kernels
