// HVX shifts, and the narrowing that shares their hardware.
#include "sim/isa/hvx.h"

namespace sim::isa {
namespace {

// The amount has one bit more than the lane needs, and is signed.
template <class T>
constexpr s32 signed_amount(u32 bits) {
    return sign_extend<std::bit_width(unsigned{kBits<T>})>(bits);
}

template <class S>
void define_shifts(Table& table) {
    using U = std::make_unsigned_t<S>;
    add_accumulating<S>(table, typed<S>("V6_vasl%"), lanewise([](U u, Rt t) { return u << t.bits % kBits<S>; }));
    add_accumulating<S>(table, typed<S>("V6_vasr%"), lanewise([](S u, Rt t) { return u >> t.bits % kBits<S>; }));
    table.add(typed<S>("V6_vlsr%"), lanewise([](U u, Rt t) { return u >> t.bits % kBits<S>; }));
    table.add(typed<S>("V6_vasl%v"), lanewise([](S u, U v) { return shift_left(u, signed_amount<S>(v)); }));
    table.add(typed<S>("V6_vasr%v"), lanewise([](S u, U v) { return shift_left(u, -signed_amount<S>(v)); }));
    table.add(typed<S>("V6_vlsr%v"), lanewise([](U u, U v) { return shift_left(u, -signed_amount<S>(v)); }));
}

enum Rounding { kTruncate, kRound };

template <class To, Rounding rounding, class From>
constexpr To narrow(From value, u32 shift) {
    const From half = rounding == kRound && shift != 0 ? value >> (shift - 1) & 1 : 0;
    return saturate<To>(From((value >> shift) + half));
}

// v gives the even lanes of the result, and u the odd ones.
template <class From, class To, Rounding rounding>
constexpr Step kNarrow = lanewise([](From u, From v, Rt shift) {
    return join<To>(narrow<To, rounding>(v, shift.bits), narrow<To, rounding>(u, shift.bits));
});

template <class From, class To, Rounding rounding>
void add_narrowing_shift(Table& table, std::string_view name) {
    table.add(name, {kAnd(temp(), 3, imm(kBits<To> - 1)), kNarrow<From, To, rounding>(0, 1, 2, temp())});
}

template <class From, class To>
void define_narrowing(Table& table) {
    const std::string types = typed<From>("%") + typed<To>("%");
    add_narrowing_shift<From, To, kTruncate>(table, "V6_vasr" + types + "sat");
    add_narrowing_shift<From, To, kRound>(table, "V6_vasr" + types + "rndsat");
    table.add("V6_vround" + types, kNarrow<From, To, kRound>(0, 1, 2, imm(kBits<To>)));
}

// Each lane of a pair has its own shift.
template <class From, class To, Rounding rounding>
constexpr Step kNarrowByVector = lanewise([](From low, From high, Double<To> shifts) {
    return join<To>(narrow<To, rounding>(low, even<To>(shifts) % kBits<To>),
                    narrow<To, rounding>(high, odd<To>(shifts) % kBits<To>));
});

}  // namespace

void define_hvx_shifts(Table& table) {
    define_shifts<s16>(table);
    define_shifts<s32>(table);
    table.add("V6_vlsrb", lanewise([](u8 u, Rt t) { return u >> t.bits % 8; }));
    table.add("V6_vrotr", lanewise([](u32 u, u32 v) { return std::rotr(u, s32(v % 32)); }));

    define_narrowing<s16, s8>(table);
    define_narrowing<s16, u8>(table);
    define_narrowing<u16, u8>(table);
    define_narrowing<s32, s16>(table);
    define_narrowing<s32, u16>(table);
    define_narrowing<u32, u16>(table);
    table.add("V6_vasrwh", lanewise([](s32 u, s32 v, Rt t) { return join<u16>(v >> t.bits % 16, u >> t.bits % 16); }));
    table.add("V6_vsathub", kNarrow<s16, u8, kTruncate>(0, 1, 2, imm(0)));
    table.add("V6_vsatwh", kNarrow<s32, s16, kTruncate>(0, 1, 2, imm(0)));
    table.add("V6_vsatuwuh", kNarrow<u32, u16, kTruncate>(0, 1, 2, imm(0)));
    table.add("V6_vsatdw", lanewise([](u32 u, u32 v) { return saturate<s32>(s64(join<u32>(v, u))); }));
    table.add("V6_vasrvuhubsat", kNarrowByVector<u16, u8, kTruncate>);
    table.add("V6_vasrvuhubrndsat", kNarrowByVector<u16, u8, kRound>);
    table.add("V6_vasrvwuhsat", kNarrowByVector<s32, u16, kTruncate>);
    table.add("V6_vasrvwuhrndsat", kNarrowByVector<s32, u16, kRound>);
}

}  // namespace sim::isa
