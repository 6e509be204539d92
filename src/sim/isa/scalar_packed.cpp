// Small vectors of bytes, halfwords and words in general registers.
#include <functional>

#include "sim/isa/common.h"
#include "sim/isa/table.h"

namespace sim::isa {
namespace {

template <class T, size_t count = 8 / sizeof(T)>
using Packed = std::array<T, count>;

template <class T, size_t count = 8 / sizeof(T)>
Packed<T, count> generate(auto lane) {
    Packed<T, count> result;
    for (size_t i = 0; i < count; ++i) result[i] = static_cast<T>(lane(i));
    return result;
}

// A predicate has one bit for each byte.
template <class T>
u8 where(auto holds) {
    u32 bits = 0;
    for (size_t byte = 0; byte < 8; ++byte) bits |= u32{holds(byte / sizeof(T))} << byte;
    return bits;
}

template <class T, class Compare>
void define_comparison(Table& table, std::string_view by_register, std::string_view by_immediate) {
    table.add(by_register, compute([](Packed<T> s, Packed<T> t) {
                  return where<T>([&](size_t i) { return Compare{}(s[i], t[i]); });
              }));
    table.add(by_immediate,
              compute([](Packed<T> s, T t) { return where<T>([&](size_t i) { return Compare{}(s[i], t); }); }));
}

template <class S>
void define_signed_and_unsigned(Table& table) {
    using U = std::make_unsigned_t<S>;
    table.add(typed<S>("A2_vmax%"), lanewise<8>(Lane<S>::kMaximum));
    table.add(typed<U>("A2_vmax%"), lanewise<8>(Lane<U>::kMaximum));
    table.add(typed<S>("A2_vmin%"), lanewise<8>(Lane<S>::kMinimum));
    table.add(typed<U>("A2_vmin%"), lanewise<8>(Lane<U>::kMinimum));
    table.add(typed<U>("A2_vavg%"), lanewise<8>(Lane<U>::kAverage));
    table.add(typed<U>("A2_vavg%r"), lanewise<8>(Lane<U>::kAverageRounding));
    define_comparison<S, std::equal_to<>>(table, typed<S>("A2_vcmp%eq"), typed<S>("A4_vcmp%eqi"));
    define_comparison<S, std::greater<>>(table, sizeof(S) == 1 ? "A4_vcmpbgt" : typed<S>("A2_vcmp%gt"),
                                         typed<S>("A4_vcmp%gti"));
    define_comparison<U, std::greater<>>(table, typed<S>("A2_vcmp%gtu"), typed<S>("A4_vcmp%gtui"));
}

template <class T>
void define_sums(Table& table) {
    table.add(typed<T>("A2_vadd%"), lanewise<8>(Lane<T>::kAdd));
    table.add(typed<T>("A2_vsub%"), lanewise<8>(Lane<T>::kSubtract));
    table.add(typed<T>("A2_vadd%s"), lanewise<8>(Lane<T>::kAddSaturating));
    table.add(typed<T>("A2_vsub%s"), lanewise<8>(Lane<T>::kSubtractSaturating));
}

template <class S>
void define_halves_or_words(Table& table) {
    using U = std::make_unsigned_t<S>;
    table.add(typed<S>("A2_vabs%"), lanewise<8>(Lane<S>::kAbsolute));
    table.add(typed<S>("A2_vabs%sat"), lanewise<8>(Lane<S>::kAbsoluteSaturating));
    table.add(typed<S>("M2_vabsdiff%"), lanewise<8>(Lane<S>::kAbsoluteDifference));
    table.add(typed<S>("A2_vavg%"), lanewise<8>(Lane<S>::kAverage));
    table.add(typed<S>("A2_vavg%r"), lanewise<8>(Lane<S>::kAverageRounding));
    table.add(typed<S>("A2_vnavg%"), lanewise<8>(Lane<S>::kHalfDifference));
    table.add(typed<S>("S2_asl_{i,r}_v%"),
              lanewise<8>([](S s, Rt t) { return shift_left(s, sign_extend<7>(t.bits)); }));
    table.add(typed<S>("S2_asr_{i,r}_v%"),
              lanewise<8>([](S s, Rt t) { return shift_left(s, -sign_extend<7>(t.bits)); }));
    table.add(typed<S>("S2_lsl_r_v%"), lanewise<8>([](U s, Rt t) { return shift_left(s, sign_extend<7>(t.bits)); }));
    table.add(typed<S>("S2_lsr_{i,r}_v%"),
              lanewise<8>([](U s, Rt t) { return shift_left(s, -sign_extend<7>(t.bits)); }));
}

void define_arithmetic_in_words(Table& table) {
    table.add("A2_svaddh", lanewise<4>(Lane<s16>::kAdd));
    table.add("A2_svsubh", lanewise<4>(Lane<s16>::kSubtract));
    table.add("A2_svaddhs", lanewise<4>(Lane<s16>::kAddSaturating));
    table.add("A2_svsubhs", lanewise<4>(Lane<s16>::kSubtractSaturating));
    table.add("A2_svadduhs", lanewise<4>(Lane<u16>::kAddSaturating));
    table.add("A2_svsubuhs", lanewise<4>(Lane<u16>::kSubtractSaturating));
    table.add("A2_svavgh", lanewise<4>(Lane<s16>::kAverage));
    table.add("A2_svavghs", lanewise<4>(Lane<s16>::kAverageRounding));
    table.add("A2_svnavgh", lanewise<4>(Lane<s16>::kHalfDifference));
}

u64 byte_mask(u32 predicate) {
    return std::bit_cast<u64>(generate<u8>([=](size_t i) { return -(predicate >> i & 1); }));
}

template <class To, class From, size_t count>
constexpr Step kConvert =
    compute([](Packed<From, count> s) { return generate<To, count>([&](size_t i) { return +s[i]; }); });

template <class To, class From>
constexpr Step kSaturate = compute(
    [](Packed<From> s) { return generate<To, 8 / sizeof(From)>([&](size_t i) { return saturate<To>(s[i]); }); });

// The even or odd lanes of two pairs: t's, then s's.
template <class T, int parity>
constexpr Step kTruncate = compute([](Packed<T> s, Packed<T> t) {
    return generate<T>([&](size_t i) { return (2 * i < t.size() ? t : s)[2 * i % t.size() + parity]; });
});

void define_rearrangements(Table& table) {
    table.add("S2_vsplatrb", compute([](u8 s) { return s * 0x01010101U; }));
    table.add("S6_vsplatrbp", compute([](u8 s) { return s * u64{0x0101010101010101}; }));
    table.add("S2_vsplatrh", compute([](u16 s) { return s * u64{0x0001000100010001}; }));
    table.add("S2_vsxtbh", kConvert<s16, s8, 4>);
    table.add("S2_vzxtbh", kConvert<u16, u8, 4>);
    table.add("S2_vsxthw", kConvert<s32, s16, 2>);
    table.add("S2_vzxthw", kConvert<u32, u16, 2>);
    table.add("S2_vtrunehb", kConvert<u8, u16, 4>);
    table.add("S2_vtrunohb",
              compute([](Packed<u16> s) { return generate<u8, 4>([&](size_t i) { return s[i] >> 8; }); }));
    table.add("S2_vtrunewh", kTruncate<u16, 0>);
    table.add("S2_vtrunowh", kTruncate<u16, 1>);
    table.add("S6_vtrunehb_ppp", kTruncate<u8, 0>);
    table.add("S6_vtrunohb_ppp", kTruncate<u8, 1>);
    table.add("S2_vsathb", kSaturate<s8, s16>);
    table.add("S2_vsathub", kSaturate<u8, s16>);
    table.add("S2_vsatwh", kSaturate<s16, s32>);
    table.add("S2_vsatwuh", kSaturate<u16, s32>);
    table.add("S2_svsathb", compute([](Word s) { return join<u8>(saturate<s8>(s.h(0)), saturate<s8>(s.h(1))); }));
    table.add("S2_svsathub", compute([](Word s) { return join<u8>(saturate<u8>(s.h(0)), saturate<u8>(s.h(1))); }));
    table.add("S2_asr_{i,r}_svw_trun", compute([](Packed<s32> s, u32 t) {
                  return generate<s16, 2>([&](size_t i) { return shift_left(s[i], -sign_extend<7>(t)); });
              }));

    table.add("S2_shuffeb", lanewise<8>([](u16 s, u16 t) { return join<u8>(t, s); }));
    table.add("S2_shuffob", lanewise<8>([](u16 t, u16 s) { return join<u8>(s >> 8, t >> 8); }));
    table.add("S2_shuffeh", lanewise<8>([](u32 s, u32 t) { return join<u16>(t, s); }));
    table.add("S2_shuffoh", lanewise<8>([](u32 t, u32 s) { return join<u16>(s >> 16, t >> 16); }));
    table.add("S2_packhl", compute([](Word s, Word t) {
                  return join<u32>(join<u16>(t.uh(0), s.uh(0)), join<u16>(t.uh(1), s.uh(1)));
              }));
    table.add("S2_valign{i,r}b", compute([](u64 t, u64 s, u32 bytes) {
                  return s >> bytes % 8 * 8 | shift_left(t, 64 - s32(bytes % 8 * 8));
              }));
    table.add("S2_vsplice{i,r}b",
              compute([](u64 s, u64 t, u32 bytes) { return t << bytes % 8 * 8 | (s & ~(~u64{0} << bytes % 8 * 8)); }));
    table.add("C2_mask", compute([](u32 p) { return byte_mask(p); }));
    table.add("C2_vmux", compute([](u32 p, u64 s, u64 t) { return (s & byte_mask(p)) | (t & ~byte_mask(p)); }));
}

void add_accumulating(Table& table, const char* name, const char* accumulating_name, const Step& sum,
                      const Step& step) {
    table.add(name, step);
    table.add(accumulating_name, accumulating(sum, step));
}

template <class S>
constexpr Step kMultiplyBytes =
    compute([](Packed<S, 4> s, Packed<u8, 4> t) { return generate<u16>([&](size_t i) { return s[i] * t[i]; }); });

// Each word is the sum of four terms.
template <class S, auto term>
constexpr Step kReduceBytes = compute([](Packed<S> s, Packed<u8> t) {
    Packed<u32> sums{};
    for (size_t i = 0; i < 8; ++i) sums[i / 4] += term(s[i], t[i]);
    return sums;
});

template <class T>
constexpr Step kSumHalves =
    compute([](Packed<T> s, Packed<T> t) { return s[0] + s[1] + s[2] + s[3] + t[0] + t[1] + t[2] + t[3]; });

void define_products_and_reductions(Table& table) {
    const Step& add_halves = lanewise<8>(Lane<s16>::kAdd);
    const Step& add_words = lanewise<8>(Lane<s32>::kAdd);
    add_accumulating(table, "M5_vmpybuu", "M5_vmacbuu", add_halves, kMultiplyBytes<u8>);
    add_accumulating(table, "M5_vmpybsu", "M5_vmacbsu", add_halves, kMultiplyBytes<s8>);
    add_accumulating(table, "M5_vrmpybuu", "M5_vrmacbuu", add_words, kReduceBytes<u8, std::multiplies{}>);
    add_accumulating(table, "M5_vrmpybsu", "M5_vrmacbsu", add_words, kReduceBytes<s8, std::multiplies{}>);
    add_accumulating(table, "A2_vraddub", "A2_vraddub_acc", add_words, kReduceBytes<u8, std::plus{}>);
    add_accumulating(table, "A2_vrsadub", "A2_vrsadub_acc", add_words, kReduceBytes<u8, Lane<u8>::kAbsoluteDifference>);
    add_accumulating(table, "M2_vrmpy_s0", "M2_vrmac_s0", kAddPair, compute([](Packed<s16> s, Packed<s16> t) {
                         return s64{s[0]} * t[0] + s64{s[1]} * t[1] + s64{s[2]} * t[2] + s64{s[3]} * t[3];
                     }));
    table.add("M2_vraddh", kSumHalves<s16>);
    table.add("M2_vradduh", kSumHalves<u16>);

    constexpr Step kMultiplyHalves = compute([](Word s, Word t, s32 scale) {
        return generate<s32>([&](size_t i) { return saturate<s32>(s64{s.h(i)} * t.h(i) * scale); });
    });
    table.add("M2_vmpy2s_s0", kMultiplyHalves(0, 1, 2, imm(1)));
    table.add("M2_vmpy2s_s1", kMultiplyHalves(0, 1, 2, imm(2)));
    table.add("M2_vmac2", accumulating(add_words, kMultiplyHalves(0, 1, 2, imm(1))));
}

}  // namespace

void define_packed(Table& table) {
    define_signed_and_unsigned<s8>(table);
    define_signed_and_unsigned<s16>(table);
    define_signed_and_unsigned<s32>(table);
    define_sums<u8>(table);
    define_sums<s16>(table);
    define_sums<s32>(table);
    table.add("A2_vadduhs", lanewise<8>(Lane<u16>::kAddSaturating));
    table.add("A2_vsubuhs", lanewise<8>(Lane<u16>::kSubtractSaturating));
    table.add("M6_vabsdiffb", lanewise<8>(Lane<s8>::kAbsoluteDifference));
    table.add("M6_vabsdiffub", lanewise<8>(Lane<u8>::kAbsoluteDifference));
    define_halves_or_words<s16>(table);
    define_halves_or_words<s32>(table);
    define_arithmetic_in_words(table);
    define_rearrangements(table);
    define_products_and_reductions(table);
}

}  // namespace sim::isa
