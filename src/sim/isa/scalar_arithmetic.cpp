// Moves, addition, logic, rounding and saturation, in 32 and 64 bits.
#include "sim/isa/common.h"
#include "sim/isa/table.h"

namespace sim::isa {
namespace {

void define_moves(Table& table) {
    table.add("A2_nop", Definition());
    table.add("A2_tfr{,si}", kMove);
    table.add("A2_tfril", compute([](Word x, u32 half) { return join<u16>(half, x.uh(1)); }));
    table.add("A2_tfrih", compute([](Word x, u32 half) { return join<u16>(x.uh(0), half); }));
    table.add("A2_combine{w,ii} A4_combine{ii,ir,ri}", kCombine);
    table.add("A2_combine_hh", compute([](Word t, Word s) { return join<u16>(s.uh(1), t.uh(1)); }));
    table.add("A2_combine_hl", compute([](Word t, Word s) { return join<u16>(s.uh(0), t.uh(1)); }));
    table.add("A2_combine_lh", compute([](Word t, Word s) { return join<u16>(s.uh(1), t.uh(0)); }));
    table.add("A2_combine_ll", compute([](Word t, Word s) { return join<u16>(s.uh(0), t.uh(0)); }));
    table.add("A2_sxtw", compute([](s32 s) { return s64{s}; }));
    table.add("A2_swiz", compute([](u32 s) { return __builtin_bswap32(s); }));
    table.add("C2_mux{,ii,ir,ri}", compute([](bool p, u32 s, u32 t) { return p ? s : t; }));
    table.add("C4_addipc", kAdd(0, kThisPacket, 1));

    for (const bool is_new : {false, true}) {
        for (const bool sense : {false, true}) {
            const char* age = is_new ? "new" : "";
            const char letter = sense ? 't' : 'f';
            table.add(fmt::format("C2_cmove{}i{}", age, letter), Definition(kMove).when({sense, is_new}));
            table.add(fmt::format("C2_ccombinew{}{}", age, letter), Definition(kCombine).when({sense, is_new}));
        }
    }
}

void define_predicable(Table& table) {
    const auto add = [&](const char* plain, const char* conditional, const Step& step) {
        table.add(plain, step);
        table.add_conditional(conditional, step);
    };
    add("A2_add{,i}", "A2_padd{,i}?", kAdd);
    add("A2_sub{,ri}", "A2_psub?", kSubtract);
    add("A2_and{,ir}", "A2_pand?", kAnd);
    add("A2_or{,ir}", "A2_por?", kOr);
    add("A2_xor", "A2_pxor?", kXor);
    add("A2_aslh", "A4_paslh?", kShiftLeft(0, 1, imm(16)));
    add("A2_asrh", "A4_pasrh?", compute([](Word s) { return s.h(1); }));
    add("A2_sxtb", "A4_psxtb?", kSignExtendByte);
    add("A2_sxth", "A4_psxth?", kSignExtendHalf);
    add("A2_zxth", "A4_pzxth?", kAnd(0, 1, imm(0xffff)));
    table.add_conditional("A4_pzxtb?", kAnd(0, 1, imm(0xff)));
}

std::pair<u64, bool> add_with_carry(u64 s, u64 t, bool carry) {
    const u64 sum = s + t + carry;
    return {sum, carry ? sum <= s : sum < s};
}

void define_sums(Table& table) {
    table.add("A2_addsat", compute(Lane<s32>::kAddSaturating));
    table.add("A2_subsat", compute(Lane<s32>::kSubtractSaturating));
    table.add("A2_abs", compute(Lane<s32>::kAbsolute));
    table.add("A2_abssat", compute(Lane<s32>::kAbsoluteSaturating));
    table.add("A2_negsat", compute(Lane<s32>::kSubtractSaturating)(0, imm(0), 1));
    table.add("M2_acci{,i} S4_addaddi", compute([](u32 x, u32 s, u32 t) { return x + s + t; }));
    table.add("M2_nacci{,i}", compute([](u32 x, u32 s, u32 t) { return x - s - t; }));
    table.add("M2_subacc S4_subaddi", compute([](u32 x, u32 t, u32 s) { return x + t - s; }));

    table.add("A2_addp", kAddPair);
    table.add("A2_subp", kSubtractPair);
    table.add("A2_negp", compute([](u64 s) { return -s; }));
    table.add("A2_absp", compute([](s64 s) { return s < 0 ? -u64(s) : u64(s); }));
    table.add("A2_addpsat", compute([](s64 s, s64 t) { return saturate<s64>(__int128{s} + t); }));
    table.add("A2_addspl", compute([](u64 s, u64 t) { return t + even<s32>(s); }));
    table.add("A2_addsph", compute([](u64 s, u64 t) { return t + odd<s32>(s); }));
    table.add("A4_addp_c", compute([](u64 s, u64 t, bool carry) { return add_with_carry(s, t, carry); }));
    table.add("A4_subp_c", compute([](u64 s, u64 t, bool carry) { return add_with_carry(s, ~t, carry); }));
}

// The sum or difference of one half of each operand, in the low or the high half of the result.
void define_halfword_sums(Table& table) {
    constexpr Step kHalfSum =
        compute([](Word t, Word s, s32 t_half, s32 s_half, s32 sign) { return t.h(t_half) + sign * s.h(s_half); });
    constexpr Step kWrap = compute([](s16 sum, u32 shift) { return u32(sum) << shift; });
    constexpr Step kSaturate = compute([](s32 sum, u32 shift) { return u32(saturate<s16>(sum)) << shift; });

    for (const auto& [name, sign] : {std::pair("add", 1), std::pair("sub", -1)}) {
        for (const std::string_view halves : {"ll", "hl", "lh", "hh"}) {
            // The low forms' names give the halves in the other order.
            const auto sum = [&](int first) {
                return kHalfSum(temp(), 1, 2, imm(halves[first] == 'h'), imm(halves[1 - first] == 'h'), imm(sign));
            };
            table.add(fmt::format("A2_{}h_h16_{}", name, halves), {sum(0), kWrap(0, temp(), imm(16))});
            table.add(fmt::format("A2_{}h_h16_sat_{}", name, halves), {sum(0), kSaturate(0, temp(), imm(16))});
            if (halves[1] == 'h') continue;
            table.add(fmt::format("A2_{}h_l16_{}", name, halves), {sum(1), kWrap(0, temp(), imm(0))});
            table.add(fmt::format("A2_{}h_l16_sat_{}", name, halves), {sum(1), kSaturate(0, temp(), imm(0))});
        }
    }
}

void define_logic(Table& table) {
    table.add("A4_andn", kAndNot);
    table.add("A4_orn", compute([](u32 t, u32 s) { return t | ~s; }));
    table.add("A2_andp", kAndPair);
    table.add("A2_orp", kOrPair);
    table.add("A2_xorp", kXorPair);
    table.add("A2_notp", compute([](u64 s) { return ~s; }));
    table.add("A4_andnp", compute([](u64 t, u64 s) { return t & ~s; }));
    table.add("A4_ornp", compute([](u64 t, u64 s) { return t | ~s; }));

    for (const auto& [name, outer] : {std::pair("M4_and", kAnd), {"M4_or", kOr}, {"M4_xor", kXor}}) {
        table.add(fmt::format("{}_and", name), accumulating(outer, kAnd));
        table.add(fmt::format("{}_andn", name), accumulating(outer, kAndNot));
        table.add(fmt::format("{}_or", name), accumulating(outer, kOr));
    }
    table.add("M4_and_xor", accumulating(kAnd, kXor));
    table.add("M4_or_xor", accumulating(kOr, kXor));
    table.add("M2_xor_xacc", accumulating(kXor, kXor));
    table.add("M4_xor_xacc", accumulating(kXorPair, kXorPair));
    table.add("S4_or_andi{,x}", accumulating(kOr, kAnd));
    table.add("S4_or_ori", accumulating(kOr, kOr));
}

template <class T>
void define_extremes(Table& table, std::string_view suffix) {
    table.add(fmt::format("A2_max{}", suffix), compute([](T s, T t) { return std::max(s, t); }));
    table.add(fmt::format("A2_min{}", suffix), compute([](T s, T t) { return std::min(s, t); }));
}

s64 plus_half(s64 value, u32 shift) { return value + (s64{1} << shift >> 1); }

void define_rounding(Table& table) {
    table.add("A2_sat", compute([](s64 s) { return saturate<s32>(s); }));
    table.add("A2_satb", compute([](s32 s) { return saturate<s8>(s); }));
    table.add("A2_satub", compute([](s32 s) { return saturate<u8>(s); }));
    table.add("A2_sath", compute([](s32 s) { return saturate<s16>(s); }));
    table.add("A2_satuh", compute([](s32 s) { return saturate<u16>(s); }));
    table.add("A2_roundsat", compute([](s64 s) { return odd<s32>(saturate<s64>(__int128{s} + 0x80000000)); }));
    table.add("A4_round_r{i,r}", compute([](s32 s, u32 t) { return s32(plus_half(s, t % 32) >> t % 32); }));
    table.add("A4_round_r{i,r}_sat",
              compute([](s32 s, u32 t) { return saturate<s32>(plus_half(s, t % 32)) >> t % 32; }));
    table.add("A4_cround_r{i,r}", compute([](s32 s, u32 t) {
                  const u32 shift = t % 32;
                  return shift == 0 ? s : s32((plus_half(s, shift) - 1 + (s >> shift & 1)) >> shift);
              }));
    table.add("A4_modwrapu", compute([](s32 s, u32 t) { return s < 0 ? s + t : u32(s) >= t ? s - t : u32(s); }));
}

}  // namespace

void define_arithmetic(Table& table) {
    define_moves(table);
    define_predicable(table);
    define_sums(table);
    define_halfword_sums(table);
    define_logic(table);
    define_extremes<s32>(table, "");
    define_extremes<u32>(table, "u");
    define_extremes<s64>(table, "p");
    define_extremes<u64>(table, "up");
    define_rounding(table);
}

}  // namespace sim::isa
