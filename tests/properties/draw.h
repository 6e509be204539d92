// Draws shapes and memory layouts, biased toward the sizes of vectors and the limits of DMA descriptors' fields.
#pragma once

#include "support/choices.h"
#include "support/compare.h"

namespace basalt::test {

int64_t draw_extent(Choices& choices, int64_t most);
Shape draw_shape(Choices& choices, int64_t most_elements, size_t rank = 4);

// Where a tensor's elements lie. No two lie in one place, unless it was drawn as read-only.
struct Strided {
    ggml_type type;
    Shape shape;
    std::array<size_t, 4> strides;
    size_t offset;

    static Strided draw(Choices& choices, ggml_type type, Shape shape, bool read_only = true);

    ggml_tensor* make(Graph& g, float low = -1) const { return g.strided(type, shape, strides, offset, low); }
    // The same, as ggml's CPU backend can take it.
    ggml_tensor* input(Graph& g, float low = -1) const { return g.dense_for_cpu(make(g, low)); }
};

// The thread count, the VTCM size and the placement of inputs.
Expectation draw_expectation(Choices& choices, double tolerance);

// As matches_cpu, with the case spelled out on failure.
testing::AssertionResult check(const Graph::Build& build, const Expectation& expected);

}  // namespace basalt::test
