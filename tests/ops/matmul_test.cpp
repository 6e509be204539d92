#include "support/compare.h"

namespace basalt::test {
namespace {

// We round activations as the CPU does, so only the odd value that lies on a tie differs: far less than kProducts.
constexpr double kSameRounding = 1e-7;

ggml_tensor* product(Graph& g, ggml_type type, Shape weights, Shape activations) {
    ggml_tensor* first = g.random(type, weights);
    return ggml_mul_mat(g, first, g.random(GGML_TYPE_F32, activations));
}

TEST(Matmul, QuantisedWeightsPackedPlainAndBoth) {
    struct Case {
        Shape weights, activations;
        int repacked;
    };
    const std::vector<Case> cases{
        {{32, 64}, {32}, 1},
        {{576, 192}, {576, 3}, 1},
        {{2880, 130}, {2880, 2}, 1},
        {{96, 63}, {96, 35}, 0},
        {{160, 128, 2, 2}, {160, 2, 4, 2}, 1},
        {{160, 70, 3}, {160, 2, 3, 2}, 0},
        {{20032, 65}, {20032, 2}, 1},
        {{70016, 3}, {70016}, 0},
    };
    for (const Machine& machine : {Machine{}, kCramped}) {
        for (const ggml_type type : {GGML_TYPE_Q4_0, GGML_TYPE_Q8_0}) {
            for (const Case& c : cases) {
                EXPECT_TRUE(
                    matches_cpu([&](Graph& g) { return product(g, type, c.weights, c.activations); },
                                {.tolerance = kSameRounding, .repacked_matmuls = c.repacked, .machine = machine}))
                    << ggml_type_name(type) << testing::PrintToString(c.weights);
            }
        }
    }
}

TEST(Matmul, FloatWeightsOfAnySize) {
    const std::vector<std::pair<Shape, Shape>> shapes{{{1}, {1}},
                                                      {{588, 70}, {588, 33}},
                                                      {{65, 9, 2, 2}, {65, 3, 6, 2}},
                                                      {{4304, 40}, {4304}},
                                                      {{30001, 5}, {30001, 2}}};
    for (const Machine& machine : {Machine{}, kCramped}) {
        for (const ggml_type type : {GGML_TYPE_F16, GGML_TYPE_F32}) {
            for (const auto& [weights, activations] : shapes) {
                EXPECT_TRUE(matches_cpu([&](Graph& g) { return product(g, type, weights, activations); },
                                        {.tolerance = 1e-10, .machine = machine}))
                    << ggml_type_name(type) << testing::PrintToString(weights);
            }
        }
    }
}

TEST(Matmul, ActivationsOfZeroAndOfVeryDifferentBlocks) {
    std::vector<float> x(256);
    for (size_t i = 32; i < x.size(); ++i) x[i] = static_cast<float>(i % 13) * (i < 128 ? 1e-3F : -700.0F);
    const auto build = [&](Graph& g) {
        ggml_tensor* weights = g.random(GGML_TYPE_Q4_0, {256, 64});
        return ggml_mul_mat(g, weights, g.values(GGML_TYPE_F32, {256}, x));
    };
    // Half of 12 is a tie between 63 and 64 steps.
    EXPECT_TRUE(matches_cpu(build, {.tolerance = kProducts}));
}

TEST(Matmul, AskedForF32KeepsActivationsBeyondHalfRange) {
    const auto build = [](Graph& g) {
        ggml_tensor* weights = g.random(GGML_TYPE_F16, {100, 40});
        if (g.is_reference()) weights = g.reference_only(ggml_cast(g, weights, GGML_TYPE_F32));
        ggml_tensor* result = ggml_mul_mat(g, weights, g.random(GGML_TYPE_F32, {100, 3}, -1e6F, 1e6F));
        ggml_prec_set_acc(result, GGML_PREC_F32);
        return result;
    };
    EXPECT_TRUE(matches_cpu(build, {.tolerance = kRounding}));
}

TEST(Matmul, QuantisedWeightsLeaveF32OperandsToTheCpu) {
    const auto build = [](Graph& g) {
        ggml_tensor* result = product(g, GGML_TYPE_Q4_0, {64, 64}, {64});
        ggml_prec_set_src(result, GGML_PREC_F32, 1);
        return result;
    };
    EXPECT_TRUE(matches_cpu(build, {.tolerance = kRounding, .cpu_fallbacks = 1, .repacked_matmuls = 0}));
}

}  // namespace
}  // namespace basalt::test
