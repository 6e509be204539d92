// Multiplication of words and halfwords.
#include "sim/isa/common.h"
#include "sim/isa/table.h"

namespace sim::isa {
namespace {

constexpr Step kMultiplyAdd = compute([](u32 x, u32 s, u32 t) { return x + s * t; });
constexpr Step kMultiplySubtract = compute([](u32 x, u32 s, u32 t) { return x - s * t; });

void define_words(Table& table) {
    table.add("M2_mpyi M2_mpysip", kMultiplyAdd(0, imm(0), 1, 2));
    table.add("M2_mpysin", kMultiplySubtract(0, imm(0), 1, 2));
    table.add("M2_maci M2_macsip M4_mpyr{r,i}_add{r,i} M4_mpyri_addr_u2", kMultiplyAdd);
    table.add("M2_mnaci M2_macsin", kMultiplySubtract);

    table.add("M2_mpy_up", compute([](s32 s, s32 t) { return odd<s32>(s64{s} * t); }));
    table.add("M2_mpyu_up", compute([](u32 s, u32 t) { return odd<u32>(u64{s} * t); }));
    table.add("M2_mpysu_up", compute([](s32 s, u32 t) { return odd<s32>(s64{s} * t); }));
    table.add("M2_dpmpyss_rnd_s0", compute([](s32 s, s32 t) { return odd<s32>(s64{s} * t + 0x80000000); }));
    table.add("M2_mpy_up_s1", compute([](s32 s, s32 t) { return s32(s64{s} * t >> 31); }));
    table.add("M2_mpy_up_s1_sat", compute([](s32 s, s32 t) { return saturate<s32>(s64{s} * t >> 31); }));
    table.add("M4_mac_up_s1_sat", compute([](s32 x, s32 s, s32 t) { return saturate<s32>(x + (s64{s} * t >> 31)); }));
    table.add("M4_nac_up_s1_sat", compute([](s32 x, s32 s, s32 t) { return saturate<s32>(x - (s64{s} * t >> 31)); }));

    for (const auto& [name, product] : {std::pair("M2_dpmpyss", compute([](s32 s, s32 t) { return s64{s} * t; })),
                                        {"M2_dpmpyuu", compute([](u32 s, u32 t) { return u64{s} * t; })}}) {
        table.add(fmt::format("{}_s0", name), product);
        table.add(fmt::format("{}_acc_s0", name), accumulating(kAddPair, product));
        table.add(fmt::format("{}_nac_s0", name), accumulating(kSubtractPair, product));
    }

    constexpr Step kWordByHalf =
        compute([](s32 s, Word t, s32 half, s32 bias) { return saturate<s32>((s64{s} * t.h(half) * 2 + bias) >> 16); });
    table.add("M2_hmmpyl_s1", kWordByHalf(0, 1, 2, imm(0), imm(0)));
    table.add("M2_hmmpyh_s1", kWordByHalf(0, 1, 2, imm(1), imm(0)));
    table.add("M2_hmmpyl_rs1", kWordByHalf(0, 1, 2, imm(0), imm(0x8000)));
    table.add("M2_hmmpyh_rs1", kWordByHalf(0, 1, 2, imm(1), imm(0x8000)));
}

// One half of each operand, the product perhaps doubled, then accumulated, rounded or saturated.
void define_halfwords(Table& table, std::string_view halves, int shift) {
    constexpr Step kSigned = compute(
        [](Word s, Word t, s32 s_half, s32 t_half, s32 scale) { return s64{s.h(s_half)} * t.h(t_half) * scale; });
    constexpr Step kUnsigned = compute(
        [](Word s, Word t, s32 s_half, s32 t_half, s32 scale) { return s64{s.uh(s_half)} * t.uh(t_half) * scale; });
    constexpr Step kWrap = compute([](s32 x, s64 product) { return u32(x + product); });
    constexpr Step kSaturate = compute([](s32 x, s64 product) { return saturate<s32>(x + product); });
    constexpr Step kWiden = compute([](s32 x, s64 product) { return x + product; });

    const auto name = [&](std::string_view stem, std::string_view form) {
        return fmt::format("M2_{}{}_{}_s{}", stem, form, halves, shift);
    };
    const auto product = [&](const Step& multiply, int first, int sign) {
        return multiply(temp(), first, first + 1, imm(halves[0] == 'h'), imm(halves[1] == 'h'), imm(sign << shift));
    };
    const auto add_plain = [&](const char* stem, const char* form, const Step& multiply, const Step& finish, int bias) {
        table.add(name(stem, form), {product(multiply, 1, 1), finish(0, imm(bias), temp())});
    };
    const auto add_sums = [&](const char* stem, const std::string& form, const Step& multiply, const Step& finish) {
        table.add(name(stem, "_acc" + form), {product(multiply, 2, 1), finish(0, 1, temp())});
        table.add(name(stem, "_nac" + form), {product(multiply, 2, -1), finish(0, 1, temp())});
    };

    add_plain("mpy", "", kSigned, kWrap, 0);
    add_plain("mpy", "_rnd", kSigned, kWrap, 0x8000);
    add_plain("mpy", "_sat", kSigned, kSaturate, 0);
    add_plain("mpy", "_sat_rnd", kSigned, kSaturate, 0x8000);
    add_plain("mpyd", "", kSigned, kWiden, 0);
    add_plain("mpyd", "_rnd", kSigned, kWiden, 0x8000);
    add_plain("mpyu", "", kUnsigned, kWrap, 0);
    add_plain("mpyud", "", kUnsigned, kWiden, 0);
    add_sums("mpy", "", kSigned, kWrap);
    add_sums("mpy", "_sat", kSigned, kSaturate);
    add_sums("mpyd", "", kSigned, kAddPair);
    add_sums("mpyu", "", kUnsigned, kWrap);
    add_sums("mpyud", "", kUnsigned, kAddPair);
}

}  // namespace

void define_multiplies(Table& table) {
    define_words(table);
    for (const char* halves : {"ll", "lh", "hl", "hh"}) {
        for (const int shift : {0, 1}) define_halfwords(table, halves, shift);
    }
}

}  // namespace sim::isa
