#pragma once

#include "dsp/kernels/formats/format.h"

namespace basalt::kernels {

// A row of activations in the scratch, as 8-bit blocks.
struct QuantisedRow {
    QuantisedRow(const Tile& scratch, uint32_t row)
        : values(reinterpret_cast<BlockValues*>(scratch.row(row))),
          summaries(reinterpret_cast<BlockSummary*>(scratch.row(row) + scratch.pitch / 2)) {}

    // Rounds as ggml's Q8_0 does. `floats` has room for a multiple of four blocks.
    void fill(const std::byte* floats, uint32_t blocks, int32_t lower_bias, int32_t upper_bias) const;

    BlockValues* values;
    BlockSummary* summaries;
};

}  // namespace basalt::kernels
