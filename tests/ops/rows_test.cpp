#include <limits>

#include "support/compare.h"

namespace basalt::test {
namespace {

// The last is longer than a cramped session's VTCM.
const std::array<Shape, 5> kShapes{Shape{1}, {33, 5, 6, 2}, {576, 40}, {1000, 3, 2}, {100003, 2, 2}};

// Sums of this many terms, added in another order than the CPU's.
constexpr double kLongSums = 1e-10;

TEST(RmsNorm, AnyWidthAndMagnitude) {
    for (const Machine& machine : {Machine{}, kCramped}) {
        for (const Shape& shape : kShapes) {
            for (const float range : {1e-10F, 1.0F, 1e10F}) {
                const auto build = [&](Graph& g) {
                    return ggml_rms_norm(g, g.random(GGML_TYPE_F32, shape, -range, range), 1e-6F);
                };
                EXPECT_TRUE(matches_cpu(build, {.tolerance = kLongSums, .machine = machine}))
                    << shape[0] << " of " << range;
            }
        }
    }
}

ggml_tensor* mask_with_holes(Graph& g, ggml_type type, Shape shape) {
    std::vector<float> mask(shape[0] * shape[1]);
    for (int64_t i = 0; i < std::ssize(mask); ++i) {
        mask[i] = i % shape[0] % 3 == 2 ? -std::numeric_limits<float>::infinity() : -static_cast<float>(i % 7);
    }
    return g.values(type, {shape[0], shape[1]}, mask);
}

TEST(SoftMax, AnyWidthWithMasksSlopesAndSinks) {
    for (const Machine& machine : {Machine{}, kCramped}) {
        for (const Shape& shape : kShapes) {
            EXPECT_TRUE(
                matches_cpu([&](Graph& g) { return ggml_soft_max_inplace(g, g.random(GGML_TYPE_F32, shape, -10, 10)); },
                            {.tolerance = kLongSums, .machine = machine}))
                << shape[0];
            for (const ggml_type type : {GGML_TYPE_F16, GGML_TYPE_F32}) {
                const auto build = [&](Graph& g) {
                    ggml_tensor* scores = g.random(GGML_TYPE_F32, shape, -10, 10);
                    ggml_tensor* result = ggml_soft_max_ext(g, scores, mask_with_holes(g, type, shape), 0.5F, 8);
                    ggml_soft_max_add_sinks(result, g.random(GGML_TYPE_F32, {shape[2]}, 0, 8));
                    return result;
                };
                EXPECT_TRUE(matches_cpu(build, {.tolerance = kLongSums, .machine = machine}))
                    << shape[0] << ' ' << ggml_type_name(type);
            }
        }
    }
}

TEST(SoftMax, OfInfiniteAndLargeScores) {
    const auto around = [](float peak) {
        return [=](Graph& g) {
            const std::vector<float> scores{-std::numeric_limits<float>::infinity(), peak - 1, peak, -3e38F, peak - 9};
            return ggml_soft_max(g, g.values(GGML_TYPE_F32, {5}, scores));
        };
    };
    EXPECT_TRUE(matches_cpu(around(200), {.tolerance = kDefault}));
    // Before v79 a difference is only as fine as its operands: one unit of 20,000 is 2^-9, and so is a weight's error.
    EXPECT_TRUE(matches_cpu(around(20000), {.tolerance = 0x1p-18}));
}

TEST(Rope, BothPairingsWithYarnFactorsAndPartialRows) {
    for (const int mode : {GGML_ROPE_TYPE_NORMAL, GGML_ROPE_TYPE_NEOX}) {
        for (const ggml_type type : {GGML_TYPE_F32, GGML_TYPE_F16}) {
            for (const auto& [columns, rotated] : {std::pair{128, 128}, {80, 20}, {200, 150}, {2, 2}}) {
                const auto build = [&](Graph& g) {
                    ggml_tensor* heads = g.random(type, {columns, 32, 2, 2});
                    ggml_tensor* positions = g.integers(GGML_TYPE_I32, {2}, std::array<int64_t, 2>{-37, 500});
                    return ggml_rope_ext(g, heads, positions, g.random(GGML_TYPE_F32, {rotated / 2}, 0.9F, 8), rotated,
                                         mode, 4096, 10000, 1.4245F, 0.7465F, 1.1F, 32, 1);
                };
                EXPECT_TRUE(matches_cpu(build, {.tolerance = kDefault}))
                    << mode << ' ' << ggml_type_name(type) << ' ' << columns;
            }
        }
    }
}

}  // namespace
}  // namespace basalt::test
