#pragma once

#include "dsp/kernels/prelude.h"

namespace basalt::kernels {

struct Elementwise {
    wire::MapOp op;
    float scale = 1;
    float bias = 0;

    // On aligned F32 arrays. `out` is neither input; an op of one input ignores b.
    void operator()(std::byte* out, const std::byte* a, const std::byte* b, uint32_t count) const;
};

}  // namespace basalt::kernels
