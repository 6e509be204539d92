#include <limits>

#include "support/compare.h"

namespace basalt::test {
namespace {

// Against a reference that sums values in F32. What is left is F16's rounding of the weights, 2^-11.
constexpr double kHalfWeights = 2.5e-7;

struct Attention {
    int64_t key_size = 64, value_size = 64;
    int64_t heads = 9, cache_heads = 3;
    int64_t tokens = 1, keys = 256, sequences = 1;
    int64_t mask_heads = 1;  // 0 for no mask
    int64_t visible = 0;     // the first token sees this many keys, and each later one another; 0 for all
    float score_range = 1, max_bias = 0, soft_cap = 0;
    bool sinks = false;

    ggml_tensor* mask(Graph& g) const {
        if (mask_heads == 0) return nullptr;
        std::vector<float> values(keys * tokens * mask_heads);
        for (int64_t i = 0; i < std::ssize(values); ++i) {
            const bool hidden = visible != 0 && i % keys >= visible + i / keys % tokens;
            values[i] = hidden ? -std::numeric_limits<float>::infinity() : -static_cast<float>(i % 5);
        }
        return g.values(GGML_TYPE_F16, {keys, tokens, mask_heads}, values);
    }

    ggml_tensor* operator()(Graph& g) const {
        const auto by_head = [&](ggml_type type, int64_t size, int64_t count, int64_t rows, float range) {
            return ggml_permute(g, g.random(type, {size, count, rows, sequences}, -range, range), 0, 2, 1, 3);
        };
        ggml_tensor* q = by_head(GGML_TYPE_F32, key_size, heads, tokens, score_range);
        ggml_tensor* k = by_head(GGML_TYPE_F16, key_size, cache_heads, keys, 1);
        ggml_tensor* v = by_head(GGML_TYPE_F16, value_size, cache_heads, keys, 1);
        if (g.is_reference()) v = g.reference_only(ggml_cast(g, v, GGML_TYPE_F32));
        ggml_tensor* result = ggml_flash_attn_ext(g, q, k, v, mask(g), 0.125F, max_bias, soft_cap);
        if (sinks) ggml_flash_attn_ext_add_sinks(result, g.random(GGML_TYPE_F32, {heads}, -3, 6));
        return result;
    }
};

TEST(Attention, ShapesMasksAndExtras) {
    const std::vector<Attention> cases{
        {},
        {.visible = 37},
        {.tokens = 35, .keys = 113, .visible = 50},
        {.tokens = 3, .keys = 70, .visible = -1},  // the first two tokens see no key at all
        {.key_size = 72, .value_size = 72, .heads = 16, .cache_heads = 16, .tokens = 3, .keys = 33, .mask_heads = 0},
        {.key_size = 72, .value_size = 64, .keys = 1},
        {.key_size = 192, .value_size = 128, .heads = 40, .cache_heads = 1, .keys = 300},
        {.tokens = 2, .keys = 1500, .sequences = 2},
        {.tokens = 2, .mask_heads = 3},
        {.tokens = 2, .visible = 100, .max_bias = 8, .sinks = true},
        {.score_range = 30, .soft_cap = 10},
        {.score_range = 300},
    };
    for (const Machine& machine : {Machine{}, kCramped}) {
        for (size_t i = 0; i < cases.size(); ++i) {
            EXPECT_TRUE(matches_cpu(cases[i], {.tolerance = kHalfWeights, .machine = machine})) << "case " << i;
        }
    }
}

TEST(Attention, TheLargestHeads) {
    EXPECT_TRUE(matches_cpu(Attention{.key_size = 576, .value_size = 512, .heads = 4, .cache_heads = 1, .keys = 130},
                            {.tolerance = kHalfWeights}));
}

TEST(Attention, MaskedBlocksCostNoArithmetic) {
    const auto packets = [](const Attention& attention) {
        Graph graph(&npu().handle, attention);
        const uint64_t before = simulator_counter("packets");
        EXPECT_EQ(graph.compute(), GGML_STATUS_SUCCESS);
        return simulator_counter("packets") - before;
    };
    EXPECT_LT(4 * packets({.keys = 2048, .visible = 64}), packets({.keys = 2048}));
}

}  // namespace
}  // namespace basalt::test
