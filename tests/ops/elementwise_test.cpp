#include <cmath>
#include <limits>

#include "support/compare.h"

namespace basalt::test {
namespace {

using Binary = ggml_tensor* (*)(ggml_context*, ggml_tensor*, ggml_tensor*);
const std::array<Binary, 4> kBinaryOps{ggml_add, ggml_sub, ggml_mul, ggml_div};

constexpr float kInfinity = std::numeric_limits<float>::infinity();

TEST(Binary, EveryKindOfBroadcast) {
    const std::vector<std::pair<Shape, Shape>> shapes{
        {{1}, {1}},
        {{576, 7}, {576, 7}},
        {{576, 40}, {576}},
        {{33, 5, 3, 2}, {1}},
        {{33, 5, 3, 2}, {33}},
        {{33, 5, 3, 2}, {1, 5}},
        {{9, 7, 3, 16}, {1, 1, 1, 16}},
        {{12, 10, 6, 4}, {4, 5, 2, 2}},
        {{70001, 3}, {70001}},
        {{3, 50000}, {3}},
    };
    for (const Machine& machine : {Machine{}, kCramped}) {
        for (const Binary op : kBinaryOps) {
            for (const auto& [a, b] : shapes) {
                const auto build = [&](Graph& g) {
                    ggml_tensor* first = g.random(GGML_TYPE_F32, a);
                    return op(g, first, g.random(GGML_TYPE_F32, b, 0.5F, 2));
                };
                EXPECT_TRUE(matches_cpu(build, {.tolerance = kRounding, .machine = machine}))
                    << testing::PrintToString(std::pair(a, b));
            }
        }
    }
}

TEST(Binary, HalfPrecisionRoundsAsTheCpuDoes) {
    for (const Binary op : kBinaryOps) {
        for (const ggml_type second : {GGML_TYPE_F16, GGML_TYPE_F32}) {
            const auto build = [&](Graph& g) {
                ggml_tensor* first = g.random(GGML_TYPE_F16, {1000, 9});
                return op(g, first, g.random(second, {1000}, 0.5F, 2));
            };
            // One result in a hundred a unit off would be 2.5e-9.
            EXPECT_TRUE(matches_cpu(build, {.tolerance = 2.5e-9}));
        }
    }
}

// qfloat has no infinity or NaN of its own on v73 and v75.
TEST(Binary, InfinitiesNansAndOverflowBehaveAsInIeee) {
    const std::vector<float> specials{0, -0.0F, 0.25F, -5, 3e38F, -3e38F, kInfinity, -kInfinity, std::nanf("")};
    for (const Binary op : kBinaryOps) {
        for (const float a : specials) {
            for (const float b : specials) {
                const auto build = [&](Graph& g) {
                    ggml_tensor* first = g.values(GGML_TYPE_F32, {64}, std::vector(64, a));
                    return op(g, first, g.values(GGML_TYPE_F32, {64}, std::vector(64, b)));
                };
                EXPECT_TRUE(matches_cpu(build, {.tolerance = kRounding})) << a << " and " << b;
            }
        }
    }
}

// Models compute indices in F32, where 2.9999998 for 3 is a wrong answer.
TEST(Binary, WholeNumbersGiveIeeeResultsExactly) {
    std::vector<float> numbers(100'000);
    for (size_t i = 0; i < numbers.size(); ++i)
        numbers[i] = static_cast<float>(i * i * 7919 % (1 << (1 + i % 23))) - 100;
    const auto whole = [&](Graph& g) { return g.values(GGML_TYPE_F32, {std::ssize(numbers)}, numbers); };
    for (const Binary op : kBinaryOps) {
        for (const float other : {1.0F, -8.0F, 127.0F, 0.1F, 12345.678F}) {
            const auto build = [&](Graph& g) {
                ggml_tensor* first = whole(g);
                return op(g, first, g.values(GGML_TYPE_F32, {1}, std::array{other}));
            };
            EXPECT_TRUE(matches_cpu(build)) << other;
        }
    }
    EXPECT_TRUE(
        matches_cpu([&](Graph& g) { return ggml_cast(g, ggml_scale_bias(g, whole(g), -1, 127), GGML_TYPE_I32); }));
}

TEST(Binary, CarefulArithmeticIsIeeeOnAnyNormalValues) {
    std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
    std::array<std::vector<float>, 2> operands;
    for (std::vector<float>& values : operands) {
        // An infinity in every stretch keeps all the tiles careful.
        for (int i = 0; i < 200'000; ++i) {
            values.push_back(i % 500 == 0 ? kInfinity
                                          : std::ldexp(static_cast<float>(static_cast<int32_t>(random())),
                                                       static_cast<int>(random() % 30) - 45));
        }
    }
    for (const Binary op : kBinaryOps) {
        EXPECT_TRUE(matches_cpu([&](Graph& g) {
            ggml_tensor* first = g.values(GGML_TYPE_F32, {200'000}, operands[0]);
            return op(g, first, g.values(GGML_TYPE_F32, {200'000}, operands[1]));
        }));
    }
}

TEST(Divide, AcrossTheWholeRangeOfExponents) {
    const std::vector<float> magnitudes{1e-44F, 3e-39F, 2e-38F, 1e-20F, 1, 7, 1e20F, 3e38F};
    for (const float a : magnitudes) {
        for (const float b : magnitudes) {
            const auto build = [&](Graph& g) {
                ggml_tensor* first = g.values(GGML_TYPE_F32, {1}, std::array{a});
                return ggml_div(g, first, g.values(GGML_TYPE_F32, {1}, std::array{-b}));
            };
            EXPECT_TRUE(matches_cpu(build, {.tolerance = kRounding})) << a << " / " << b;
        }
    }
}

TEST(Scale, WithAndWithoutBias) {
    for (const float bias : {0.0F, 3.0F}) {
        const auto build = [&](Graph& g) {
            return ggml_scale_bias_inplace(g, g.random(GGML_TYPE_F32, {77, 5, 3}), -2.5F, bias);
        };
        EXPECT_TRUE(matches_cpu(build, {.tolerance = kRounding}));
    }
}

TEST(Scale, KeepsAMaskInfinite) {
    std::vector<float> mask(96, 1);
    mask[5] = mask[95] = -kInfinity;
    EXPECT_TRUE(matches_cpu([&](Graph& g) { return ggml_scale(g, g.values(GGML_TYPE_F32, {96}, mask), 0.125F); },
                            {.tolerance = kRounding}));
}

TEST(Swiglu, OfALargeGateIsThePlainProduct) {
    for (const ggml_type type : {GGML_TYPE_F16, GGML_TYPE_BF16}) {
        EXPECT_TRUE(matches_cpu([&](Graph& g) {
            ggml_tensor* gate = g.random(type, {5000}, 17, 150);
            return ggml_swiglu_split(g, gate, g.random(type, {5000}, -150, 150));
        }));
    }
}

TEST(Swiglu, SplitSwappedAndWithLargeInputs) {
    for (const float range : {0.01F, 5.0F, 200.0F, 1e30F}) {
        const auto input = [&](Graph& g) { return g.random(GGML_TYPE_F32, {2 * 75, 6, 2}, -range, range); };
        const auto split = [&](Graph& g) {
            ggml_tensor* gate = input(g);
            return ggml_swiglu_split(g, gate, g.random(GGML_TYPE_F32, {2 * 75, 6, 2}));
        };
        EXPECT_TRUE(matches_cpu(split, {.tolerance = kRounding})) << range;
        EXPECT_TRUE(matches_cpu([&](Graph& g) { return ggml_swiglu(g, input(g)); }, {.tolerance = kRounding})) << range;
        EXPECT_TRUE(matches_cpu([&](Graph& g) { return ggml_swiglu_swapped(g, input(g)); }, {.tolerance = kRounding}))
            << range;
    }
}

}  // namespace
}  // namespace basalt::test
