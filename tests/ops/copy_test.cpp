#include <algorithm>
#include <cmath>

#include "support/compare.h"

namespace basalt::test {
namespace {

TEST(Copy, EveryHalfWidensExactly) {
    std::vector<float> halves(65536);
    for (uint32_t bits = 0; bits < halves.size(); ++bits) halves[bits] = ggml_fp16_to_fp32(bits);
    EXPECT_TRUE(
        matches_cpu([&](Graph& g) { return ggml_cast(g, g.values(GGML_TYPE_F16, {65536}, halves), GGML_TYPE_F32); }));
}

TEST(Copy, NarrowingRoundsToNearestEvenAroundEveryHalf) {
    std::vector<float> floats{1e-40F, 1e-10F, 65519.99F, 65520, 1e20F, -3e38F};
    for (uint32_t bits = 0; bits < 65535; ++bits) {
        const float tie = (ggml_fp16_to_fp32(bits) + ggml_fp16_to_fp32(bits + 1)) / 2;
        floats.insert(floats.end(),
                      {ggml_fp16_to_fp32(bits), tie, std::nextafter(tie, 0.0F), std::nextafter(tie, 2 * tie)});
    }
    EXPECT_TRUE(matches_cpu(
        [&](Graph& g) { return ggml_cast(g, g.values(GGML_TYPE_F32, {std::ssize(floats)}, floats), GGML_TYPE_F16); }));
}

TEST(Copy, ToBfloatAndFp8AndBackExactly) {
    std::vector<float> floats{1e-40F, 3.4e38F, -3.39e38F};
    for (uint32_t bits = 0; bits < 65536; ++bits) floats.push_back(ggml_fp16_to_fp32(bits));
    for (const ggml_type type : {GGML_TYPE_BF16, GGML_TYPE_F8_E4M3}) {
        const auto there_and_back = [&](Graph& g) {
            return ggml_cast(g, ggml_cast(g, g.values(GGML_TYPE_F32, {std::ssize(floats)}, floats), type),
                             GGML_TYPE_F32);
        };
        EXPECT_TRUE(matches_cpu(there_and_back)) << ggml_type_name(type);
    }
}

TEST(Copy, Dequantises) {
    for (const ggml_type type :
         {GGML_TYPE_Q4_0, GGML_TYPE_Q8_0, GGML_TYPE_Q1_0, GGML_TYPE_Q2_0, GGML_TYPE_Q4_1, GGML_TYPE_Q5_0,
          GGML_TYPE_Q5_1, GGML_TYPE_Q2_K, GGML_TYPE_Q3_K, GGML_TYPE_Q4_K, GGML_TYPE_Q5_K, GGML_TYPE_Q6_K,
          GGML_TYPE_IQ4_NL, GGML_TYPE_IQ4_XS, GGML_TYPE_TQ2_0, GGML_TYPE_MXFP4, GGML_TYPE_NVFP4}) {
        const auto build = [&](Graph& g) {
            ggml_tensor* rows = ggml_permute(g, g.random(type, {768, 5, 3}, -1, 3), 0, 2, 1, 3);
            return ggml_cpy(g, rows, ggml_new_tensor_2d(g, GGML_TYPE_F32, 256, 45));
        };
        EXPECT_TRUE(matches_cpu(build, {.tolerance = kRounding})) << ggml_type_name(type);
    }
}

TEST(Copy, ConcatAndSetTakeEmptyOperands) {
    for (const int64_t first : {0, 3}) {
        const auto build = [&](Graph& g) {
            ggml_tensor* a = g.random(GGML_TYPE_F32, {5, first});
            return ggml_concat(g, a, g.random(GGML_TYPE_F32, {5, 3 - first}), 1);
        };
        EXPECT_TRUE(matches_cpu(build));
    }
    EXPECT_TRUE(matches_cpu([](Graph& g) {
        return ggml_set_1d(g, g.random(GGML_TYPE_F32, {9}), ggml_new_tensor_1d(g, GGML_TYPE_F32, 0), 4);
    }));
}

TEST(Copy, BetweenFloatsAndIntegers) {
    EXPECT_TRUE(
        matches_cpu([](Graph& g) { return ggml_cast(g, g.random(GGML_TYPE_F32, {999}, -150, 150), GGML_TYPE_I32); }));
    EXPECT_TRUE(matches_cpu([](Graph& g) { return ggml_cast(g, g.random(GGML_TYPE_I32, {999}), GGML_TYPE_F32); }));
}

TEST(Copy, EveryPermutation) {
    for (const Machine& machine : {Machine{}, kCramped}) {
        for (const auto& [from, to] : {std::pair{GGML_TYPE_F32, GGML_TYPE_F32},
                                       {GGML_TYPE_F16, GGML_TYPE_F16},
                                       {GGML_TYPE_F32, GGML_TYPE_F16}}) {
            std::array axes{0, 1, 2, 3};
            do {
                const auto build = [&](Graph& g) {
                    return ggml_cast(
                        g, ggml_permute(g, g.random(from, {67, 35, 3, 10}), axes[0], axes[1], axes[2], axes[3]), to);
                };
                EXPECT_TRUE(matches_cpu(build, {.machine = machine})) << testing::PrintToString(axes);
            } while (std::ranges::next_permutation(axes).found);
        }
    }
}

TEST(Copy, ReshapesBetweenStridedTensorsOfUnrelatedRows) {
    for (const ggml_type to : {GGML_TYPE_F32, GGML_TYPE_F16}) {
        const auto build = [&](Graph& g) {
            const size_t size = ggml_type_size(to);
            ggml_tensor* from = g.strided(GGML_TYPE_F32, {101, 7, 53}, {4, 420, 3000, 0});
            return ggml_cpy(g, from, g.strided(to, {53, 101, 7}, {size, 60 * size, 7000 * size, 0}));
        };
        EXPECT_TRUE(matches_cpu(build));
    }
}

TEST(Copy, QuantisedRowsMoveAsTheyAre) {
    EXPECT_TRUE(matches_cpu(
        [](Graph& g) { return ggml_cont(g, ggml_permute(g, g.random(GGML_TYPE_Q4_K, {512, 3, 5}), 0, 2, 1, 3)); }));
}

}  // namespace
}  // namespace basalt::test
