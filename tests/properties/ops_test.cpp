// Every data-movement op, on any geometry and machine, is accepted, runs on the NPU, and matches the CPU.
// BASALT_PROPERTY_CASES sets how many seeds each property tries, and BASALT_PROPERTY_SEED the first.
#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <numeric>
#include <utility>

#include "properties/draw.h"

namespace basalt::test {
namespace {

constexpr int64_t kElements = 200'000;

uint64_t setting(const char* name, uint64_t otherwise) {
    const char* text = std::getenv(name);
    return text != nullptr ? std::stoull(text) : otherwise;
}

testing::AssertionResult always(const Property& property) {
    // Each chip has seeds of its own.
    const uint64_t chip = std::stoull(npu().description.substr(std::string_view("Hexagon v").size()));
    return holds(property, setting("BASALT_PROPERTY_SEED", chip * 1'000'000), setting("BASALT_PROPERTY_CASES", 40));
}

Shape draw_divisor(Choices& choices, Shape shape) {
    for (int64_t& extent : shape) {
        const int64_t kind = choices.between(0, 3);
        if (kind == 2) extent = 1;
        if (kind == 3) extent = std::gcd(extent, choices.among({2, 3, 12, 64, 255}));
    }
    return shape;
}

ggml_type draw_any_type(Choices& choices) {
    return choices.among({GGML_TYPE_F32, GGML_TYPE_F32, GGML_TYPE_F16, GGML_TYPE_I8, GGML_TYPE_I64, GGML_TYPE_Q8_0});
}

Shape in_blocks_of(ggml_type type, Shape shape) {
    shape[0] = GGML_PAD(shape[0], ggml_blck_size(type));
    return shape;
}

TEST(Property, Binary) {
    EXPECT_TRUE(always([](Choices& choices) {
        using Op = ggml_tensor* (*)(ggml_context*, ggml_tensor*, ggml_tensor*);
        const auto [op, op_in_place] = choices.among<std::pair<Op, Op>>({{ggml_add, ggml_add_inplace},
                                                                         {ggml_sub, ggml_sub_inplace},
                                                                         {ggml_mul, ggml_mul_inplace},
                                                                         {ggml_div, ggml_div_inplace}});
        const ggml_type type = choices.among({GGML_TYPE_F32, GGML_TYPE_F32, GGML_TYPE_F16, GGML_TYPE_BF16});
        const bool in_place = choices.one_in(3);
        const bool with_itself = choices.one_in(8);
        const Strided a = Strided::draw(choices, type, draw_shape(choices, kElements), !in_place);
        const Strided b = Strided::draw(choices, choices.among({type, GGML_TYPE_F32}), draw_divisor(choices, a.shape));
        const auto build = [&](Graph& g) {
            ggml_tensor* x = a.make(g, 0.25F);
            ggml_tensor* y = with_itself ? x : b.make(g, 0.25F);
            if (!g.is_reference()) return (in_place ? op_in_place : op)(g, x, y);
            ggml_tensor* result = op(g, g.dense_for_cpu(x), g.dense_for_cpu(y));
            return in_place ? ggml_cpy(g, g.reference_only(result), x) : result;
        };
        // In the narrow types, a rare result rounds the other way. Before v79, a difference has its operands' error.
        const double tolerance = type == GGML_TYPE_BF16  ? 0x1p-14
                                 : type == GGML_TYPE_F16 ? 0x1p-20
                                 : op == ggml_sub        ? kDefault
                                                         : kRounding;
        return check(build, draw_expectation(choices, tolerance));
    }));
}

TEST(Property, Copy) {
    EXPECT_TRUE(always([](Choices& choices) {
        const ggml_type from = draw_any_type(choices);
        const bool converts = from == GGML_TYPE_F32 || from == GGML_TYPE_F16;
        const ggml_type to =
            converts ? choices.among({from, GGML_TYPE_F32, GGML_TYPE_F16, GGML_TYPE_BF16, GGML_TYPE_F8_E4M3}) : from;
        const Strided a =
            Strided::draw(choices, from, in_blocks_of(from, draw_shape(choices, kElements / ggml_blck_size(from))));
        Shape shape = a.shape;
        if (!ggml_is_quantized(from) && choices.one_in(2))
            std::swap(shape[choices.between(0, 1)], shape[choices.between(1, 3)]);
        const Strided b = Strided::draw(choices, to, shape, false);
        const auto build = [&](Graph& g) {
            ggml_tensor* x = a.input(g);
            // In three steps, each of which ggml's CPU backend gets right for any strides.
            if (g.is_reference())
                x = ggml_reshape_4d(g, g.reference_only(ggml_cast(g, x, to)), shape[0], shape[1], shape[2], shape[3]);
            return ggml_cpy(g, x, b.make(g));
        };
        return check(build, draw_expectation(choices, kExact));
    }));
}

TEST(Property, Repeat) {
    EXPECT_TRUE(always([](Choices& choices) {
        const Shape shape = draw_shape(choices, kElements);
        const Strided a = Strided::draw(choices, choices.among({GGML_TYPE_F32, GGML_TYPE_F16, GGML_TYPE_I32}),
                                        draw_divisor(choices, shape));
        return check([&](Graph& g) { return ggml_repeat_4d(g, a.input(g), shape[0], shape[1], shape[2], shape[3]); },
                     draw_expectation(choices, kExact));
    }));
}

TEST(Property, Concat) {
    EXPECT_TRUE(always([](Choices& choices) {
        const ggml_type type = draw_any_type(choices);
        const auto d = static_cast<int>(choices.between(0, 3));
        Shape shape = draw_shape(choices, kElements / ggml_blck_size(type));
        const Strided a = Strided::draw(choices, type, in_blocks_of(type, shape));
        shape[d] = draw_extent(choices, 2 * shape[d]);
        const Strided b = Strided::draw(choices, type, in_blocks_of(type, shape));
        const auto build = [&](Graph& g) {
            ggml_tensor* first = a.input(g);
            return ggml_concat(g, first, b.input(g), d);
        };
        return check(build, draw_expectation(choices, kExact));
    }));
}

TEST(Property, PadAndRoll) {
    EXPECT_TRUE(always([](Choices& choices) {
        enum Kind { kZeros, kCircular, kRoll };
        const Kind kind = choices.among({kZeros, kCircular, kRoll});
        const Strided a = Strided::draw(choices, GGML_TYPE_F32, draw_shape(choices, kElements / 8));
        std::array<int, 8> p{};
        for (size_t i = 0; i < p.size(); ++i) {
            // ggml wraps an index once only.
            const int64_t extent = a.shape[i / 2];
            if (choices.one_in(2))
                p[i] = static_cast<int>(kind == kRoll ? choices.between(1 - extent, extent - 1)
                                                      : choices.between(kind == kZeros ? (1 - extent) / 2 : 0,
                                                                        std::min<int64_t>(extent, 3)));
        }
        const auto build = [&](Graph& g) {
            ggml_tensor* x = a.input(g);
            if (kind != kRoll)
                return (kind == kZeros ? ggml_pad_ext : ggml_pad_ext_circular)(g, x, p[0], p[1], p[2], p[3], p[4], p[5],
                                                                               p[6], p[7]);
            // ggml builds a ROLL only of contiguous rows.
            const size_t stride = std::exchange(x->nb[0], sizeof(float));
            ggml_tensor* rolled = ggml_roll(g, x, p[0], p[2], p[4], p[6]);
            x->nb[0] = stride;
            return rolled;
        };
        return check(build, draw_expectation(choices, kExact));
    }));
}

TEST(Property, Set) {
    EXPECT_TRUE(always([](Choices& choices) {
        const Shape whole = draw_shape(choices, kElements);
        Shape shape = whole;
        std::array<size_t, 4> strides{};
        size_t offset = 0;
        for (size_t d = 0, dense = sizeof(float); d < 4; dense *= whole[d++]) {
            const int64_t step = d > 0 && choices.one_in(5) ? 2 : 1;
            shape[d] = choices.between(1, (whole[d] + step - 1) / step);
            offset += dense * choices.between(0, whole[d] - 1 - (shape[d] - 1) * step);
            strides[d] = dense * step;
        }
        const Strided patch = Strided::draw(choices, GGML_TYPE_F32, shape);
        const auto set = choices.one_in(2) ? ggml_set_inplace : ggml_set;
        const auto build = [&](Graph& g) {
            ggml_tensor* old = g.random(GGML_TYPE_F32, whole);
            return set(g, old, patch.input(g), strides[1], strides[2], strides[3], offset);
        };
        return check(build, draw_expectation(choices, kExact));
    }));
}

TEST(Property, AddId) {
    EXPECT_TRUE(always([](Choices& choices) {
        const Strided a = Strided::draw(choices, GGML_TYPE_F32, draw_shape(choices, kElements / 4));
        const int64_t rows = draw_extent(choices, kElements / a.shape[0]);
        const Strided table = Strided::draw(choices, GGML_TYPE_F32, {a.shape[0], rows});
        const int64_t pitch = a.shape[1] + choices.among({0, 3});
        std::vector<int64_t> ids(pitch * a.shape[2]);
        std::mt19937 random(choices.between(0, 1000));
        for (int64_t& id : ids) id = static_cast<int64_t>(random() % (rows + 1)) - 1;
        const auto build = [&](Graph& g) {
            ggml_tensor* x = a.input(g, 0);
            ggml_tensor* all_ids = g.integers(GGML_TYPE_I32, {pitch, a.shape[2]}, ids);
            return ggml_add_id(g, x, table.input(g, 0),
                               ggml_view_2d(g, all_ids, a.shape[1], a.shape[2], all_ids->nb[1], 0));
        };
        return check(build, draw_expectation(choices, kRounding));
    }));
}

// Each addition of positive terms, ours or the CPU's, can be a unit off, and on repeated values they all lean one way.
double sum_tolerance(int64_t terms) { return std::pow(static_cast<double>(terms + 8) * 0x1p-23, 2); }

TEST(Property, Pool) {
    EXPECT_TRUE(always([](Choices& choices) {
        const bool flat = choices.one_in(3);
        const ggml_op_pool op = choices.among({GGML_OP_POOL_MAX, GGML_OP_POOL_AVG});
        const Strided a =
            Strided::draw(choices, choices.among({GGML_TYPE_F32, GGML_TYPE_F16}), draw_shape(choices, kElements));
        const int64_t style = choices.between(0, 4);  // three kinds of any window, exact tiling, and global
        std::array<int, 2> taps{}, stride{}, padding{};
        for (size_t d = 0; d < 2; ++d) {
            padding[d] = static_cast<int>(style < 3 ? choices.among({0, 1, 2, 5}) : 0);
            taps[d] = static_cast<int>(style == 4 ? a.shape[d] : draw_extent(choices, a.shape[d] + 2 * padding[d]));
            // The CPU's time goes with the overlap of the windows.
            stride[d] = static_cast<int>(style < 3 ? taps[d] / 5 + choices.among({1, 2, 3, 70}) : taps[d]);
        }
        const auto build = [&](Graph& g) {
            ggml_tensor* x = a.input(g, op == GGML_OP_POOL_MAX ? -9 : 0);
            if (flat) return ggml_pool_1d(g, x, op, taps[0], stride[0], padding[0]);
            return ggml_pool_2d(g, x, op, taps[0], taps[1], stride[0], stride[1], static_cast<float>(padding[0]),
                                static_cast<float>(padding[1]));
        };
        return check(build, draw_expectation(choices, op == GGML_OP_POOL_MAX
                                                          ? kExact
                                                          : sum_tolerance(int64_t{taps[0]} * (flat ? 1 : taps[1]))));
    }));
}

TEST(Property, SsmConv) {
    EXPECT_TRUE(always([](Choices& choices) {
        const Strided a = Strided::draw(choices, GGML_TYPE_F32, draw_shape(choices, kElements / 2, 3));
        const int64_t taps = draw_extent(choices, std::min<int64_t>(a.shape[0], a.shape[0] > 2000 ? 9 : 300));
        const Strided weights = Strided::draw(choices, GGML_TYPE_F32, {taps, a.shape[1]});
        const auto build = [&](Graph& g) {
            ggml_tensor* x = a.input(g, 0);
            return ggml_ssm_conv(g, x, weights.input(g, 0));
        };
        return check(build, draw_expectation(choices, sum_tolerance(taps)));
    }));
}

TEST(Shrinking, FindsTheSmallestFailureAndNamesItsSeed) {
    const auto below_1000 = [](Choices& choices) {
        const int64_t a = choices.between(0, 50);
        const int64_t b = choices.between(0, 100000);
        return b < 1000 ? testing::AssertionSuccess() : testing::AssertionFailure() << a << ", " << b;
    };
    EXPECT_STREQ(holds(below_1000, 7, 10).message(), "seed 7 fails; shrunk to:\n0, 1000");
}

}  // namespace
}  // namespace basalt::test
