// Geometries that have broken other Hexagon backends. Each runs with its inputs as weights too, which on v81 puts
// them above 4 GB.
#include "support/compare.h"

namespace basalt::test {
namespace {

testing::AssertionResult passes(const Graph::Build& build, double tolerance = kExact) {
    for (const bool weights : {false, true}) {
        if (auto result = matches_cpu(build, {.tolerance = tolerance, .inputs_are_weights = weights}); !result) {
            return result << (weights ? ", with weights" : "");
        }
    }
    return testing::AssertionSuccess();
}

ggml_tensor* floats(Graph& g, Shape shape) { return g.random(GGML_TYPE_F32, shape); }

template <class Op>
Graph::Build of_two(Op op, Shape a, Shape b) {
    return [=](Graph& g) {
        ggml_tensor* first = floats(g, a);
        return op(g, first, floats(g, b));
    };
}

TEST(Placement, ConcatOnEveryDimension) {
    for (int d = 0; d < 4; ++d) {
        Shape second(64, 5, 177);
        second[d] = 50;
        const auto concat = [&](Graph& g, ggml_tensor* a, ggml_tensor* b) { return ggml_concat(g, a, b, d); };
        EXPECT_TRUE(passes(of_two(concat, {64, 5, 177}, second))) << d;
        const auto transposed = [&](Graph& g, ggml_tensor* a, ggml_tensor* b) {
            return concat(g, ggml_transpose(g, a), ggml_transpose(g, b));
        };
        EXPECT_TRUE(passes(of_two(transposed, {64, 5, 177}, {64, 5, 177}))) << d;
    }
}

TEST(Placement, CopiesOfAWeight) {
    EXPECT_TRUE(passes([](Graph& g) { return ggml_cast(g, g.random(GGML_TYPE_F16, {896, 64}), GGML_TYPE_F32); }));
    EXPECT_TRUE(passes([](Graph& g) { return ggml_pad(g, floats(g, {147, 64}), 13, 0, 0, 0); }));
    EXPECT_TRUE(passes([](Graph& g) { return ggml_repeat_4d(g, floats(g, {147, 3}), 294, 6, 5, 1); }));
    EXPECT_TRUE(passes([](Graph& g) { return ggml_roll(g, floats(g, {147, 64, 3}), 5, -7, 1, 0); }));
}

TEST(Placement, OpsWithoutAKernelReadAWeightOnTheCpu) {
    const auto after_the_npu = [](auto op) {
        return [=](Graph& g) {
            ggml_tensor* weight = floats(g, {147, 64});
            ggml_build_forward_expand(g.graph(), ggml_dup(g, weight));
            return op(g, weight);
        };
    };
    const Expectation expected{.cpu_fallbacks = 1, .inputs_are_weights = true};
    EXPECT_TRUE(matches_cpu(after_the_npu(ggml_sum_rows), expected));
    EXPECT_TRUE(matches_cpu(
        after_the_npu([](Graph& g, ggml_tensor* w) { return ggml_argsort(g, w, GGML_SORT_ORDER_ASC); }), expected));
}

TEST(Strides, AroundTheLimitsOfDescriptorFields) {
    const auto copies = [](Shape shape, size_t stride) {
        const auto gapped = [=](Graph& g) { return g.strided(GGML_TYPE_I8, shape, {1, stride, 0, 0}); };
        const auto read = passes([&](Graph& g) { return ggml_cont(g, gapped(g)); });
        return !read ? read : passes([&](Graph& g) {
            ggml_tensor* dense = g.random(GGML_TYPE_I8, shape);
            return ggml_cpy(g, dense, gapped(g));
        });
    };
    for (const int64_t limit : {1 << 16, 1 << 24}) {
        for (const int64_t n : {limit - 1, limit, limit + 1}) {
            EXPECT_TRUE(copies({100, 2}, n)) << "a stride of " << n;
            // The larger limit is far beyond a tile, so one of its neighbours stands for all.
            if (n > limit || limit < 1 << 24) {
                EXPECT_TRUE(copies({n, limit < 1 << 24 ? 9 : 1}, n + 3)) << "rows of " << n;
                EXPECT_TRUE(copies({1, limit < 1 << 24 ? 8 * n : n}, 2)) << "at least " << n << " rows";
            }
        }
    }
}

TEST(Strides, TransposedOperands) {
    for (const int64_t n : {16383, 16384, 16385}) {
        EXPECT_TRUE(
            passes(of_two([](Graph& g, ggml_tensor* a, ggml_tensor* b) { return ggml_add(g, a, ggml_transpose(g, b)); },
                          {5, n}, {n, 5}),
                   kRounding));
        EXPECT_TRUE(passes([&](Graph& g) { return ggml_cont(g, ggml_transpose(g, floats(g, {5, n}))); }));
    }
}

// A tile of these takes far more descriptors than the ring holds.
TEST(Strides, ThatNoDescriptorCanExpress) {
    EXPECT_TRUE(passes([](Graph& g) { return ggml_cont(g, g.strided(GGML_TYPE_F32, {7, 3000}, {4, 8, 0, 0})); }));
    EXPECT_TRUE(passes([](Graph& g) { return ggml_cont(g, g.strided(GGML_TYPE_I64, {3, 5000}, {8, 0, 0, 0})); }));
}

TEST(Gather, SsmConvOfAnyChannelCount) {
    for (const int64_t length : {3, 6}) {
        for (const int64_t channels : {1, 33, 1024, 1536, 2048}) {
            for (const int64_t sequences : {1, 4}) {
                EXPECT_TRUE(passes(of_two(ggml_ssm_conv, {length, channels, sequences}, {3, channels}), kRounding))
                    << length << 'x' << channels;
            }
        }
    }
    EXPECT_TRUE(passes(of_two(ggml_ssm_conv, {515, 1536}, {4, 1536}), kRounding));
}

TEST(Broadcast, PerChannelGappedAndRepeated) {
    EXPECT_TRUE(passes(of_two(ggml_add, {30, 17, 5, 96}, {1, 1, 1, 96}), kRounding));
    EXPECT_TRUE(passes(of_two(ggml_add, {17, 2, 2, 2}, {1, 2, 2, 2}), kRounding));
    EXPECT_TRUE(passes(of_two(ggml_add, {34, 2, 2, 2}, {2, 2, 2, 2}), kRounding));
    EXPECT_TRUE(passes(of_two(ggml_mul, {64, 12, 261, 2}, {64, 1, 261, 1}), kRounding));
    EXPECT_TRUE(passes(of_two(ggml_mul, {10, 10, 4, 3}, {10, 5, 4, 3}), kRounding));
    EXPECT_TRUE(passes(of_two(ggml_mul, {10, 5, 8, 3}, {10, 5, 4, 3}), kRounding));
}

TEST(Broadcast, AddIdWithIndicesAmongTheWeights) {
    for (const int64_t tokens : {1, 50}) {
        const auto add_id = [&](Graph& g, ggml_tensor* a, ggml_tensor* b) {
            return ggml_add_id(g, a, b, g.indices(GGML_TYPE_I32, {4, tokens}, 32));
        };
        EXPECT_TRUE(passes(of_two(add_id, {2880, 4, tokens}, {2880, 32}), kRounding));
    }
}

TEST(Pooling, NarrowTiledGlobalAndLargerThanVtcm) {
    struct Case {
        Shape shape;
        int taps, stride;
        float padding;
    };
    const std::vector<Case> cases{{{7, 7, 512}, 3, 1, 1},     {{31, 14, 40, 2}, 3, 2, 1}, {{48, 48, 24}, 2, 2, 0},
                                  {{48, 48, 24}, 3, 3, 0},    {{7, 7, 512}, 7, 7, 0},     {{56, 56, 40}, 56, 1, 0},
                                  {{3, 3, 2}, 2, 1, 4},       {{7, 7, 3}, 7, 1, 0.5F},    {{1500, 1500}, 3, 2, 1},
                                  {{1500, 1500}, 1500, 1, 0}, {{700, 700}, 600, 100, 1}};
    for (const Case& c : cases) {
        for (const ggml_op_pool op : {GGML_OP_POOL_MAX, GGML_OP_POOL_AVG}) {
            const auto build = [&](Graph& g) {
                return ggml_pool_2d(g, floats(g, c.shape), op, c.taps, c.taps, c.stride, c.stride, c.padding,
                                    c.padding);
            };
            EXPECT_TRUE(passes(build, op == GGML_OP_POOL_MAX ? kExact : kDefault))
                << testing::PrintToString(c.shape) << " by " << c.taps;
        }
    }
}

TEST(Ordering, ResultsOfTheSameGraphAreNeverStale) {
    const auto chain = [](Graph& g) {
        ggml_tensor* copied = ggml_cont(g, ggml_transpose(g, floats(g, {300, 200})));
        ggml_tensor* weights = floats(g, {200, 200});
        ggml_tensor* repeated = ggml_repeat_4d(g, ggml_mul_mat(g, weights, copied), 200, 300, 2, 1);
        return ggml_add(g, repeated, copied);
    };
    EXPECT_TRUE(passes(chain, kRounding));

    const auto cast_for_the_cpu = [](Graph& g) {
        return ggml_dup(g, ggml_neg(g, ggml_cast(g, floats(g, {300, 200}), GGML_TYPE_F16)));
    };
    EXPECT_TRUE(matches_cpu(cast_for_the_cpu, {.cpu_fallbacks = 1}));
}

TEST(Copies, LargeTransposesAndGaps) {
    for (const Shape& shape : {Shape{330, 128, 32}, {1025, 112, 8}, {512, 256, 4}}) {
        EXPECT_TRUE(passes([&](Graph& g) { return ggml_cont(g, ggml_transpose(g, floats(g, shape))); }));
    }
    EXPECT_TRUE(passes(
        [](Graph& g) { return ggml_cpy(g, floats(g, {128, 128, 32}), ggml_new_tensor_1d(g, GGML_TYPE_F32, 524288)); }));
    EXPECT_TRUE(passes([](Graph& g) { return ggml_cont(g, g.strided(GGML_TYPE_F32, {3, 8192}, {4, 16, 0, 0})); }));
}

}  // namespace
}  // namespace basalt::test
