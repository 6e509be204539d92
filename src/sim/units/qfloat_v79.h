// HVX qfloat arithmetic from v79, one lane at a time and, like its predecessor, free of branches.
//
// Each register word has four hidden bits, which make results exact to IEEE's precision and allow zeros, infinities
// and NaNs. They are kept as a shadow word, two in each half: L and R for a qf16, or for a qf32 X and Q below L and R.
#pragma once

#include <utility>

#include "sim/units/qfloat.h"

namespace sim::qfloat::v79 {

// The value significand * 2^(exponent - precision). Each flag is all ones or 0.
struct Number {
    s32 significand;
    s32 exponent;
    s32 sign;       // even of zero
    s32 direction;  // the sign of an IEEE operand; for a qfloat, that it was rounded up
    s32 is_special;
    s32 is_nan;

    constexpr s32 is_rounded_outward() const { return sign ^ direction; }

    constexpr Number negated_if(s32 flag) const {
        return {negate_if(flag, significand), exponent, sign ^ flag, direction ^ flag, is_special, is_nan};
    }
};

constexpr s32 flag(bool condition) { return -s32{condition}; }

// A result before it is packed. `quarters` is four times the significand, with a sticky lowest bit.
struct Exact {
    s32 quarters;
    s32 exponent;
    s32 complement;
    s32 is_special;
    s32 is_nan;
    s32 special_sign;
};

template <class L>
struct Ieee : qfloat::Ieee<L> {
    using Base = qfloat::Ieee<L>;
    static constexpr bool kHasHiddenBits = false;

    static constexpr Number unpack(u32 bits, u32 /*hidden*/, bool flushes_denormals) {
        if constexpr (std::is_same_v<L, Single>) bits = flushes_denormals ? Base::flushed(bits) : bits;
        const qfloat::Number number = Base::unpack(bits);
        return {number.significand,
                number.exponent,
                number.ieee_sign,
                number.ieee_sign,
                flag(number.exponent > L::kBias),
                flag(Base::is_nan(bits))};
    }
};

template <class L, s32 max_exponent>
struct Q : L {
    using Bits = L::Bits;
    static constexpr bool kHasHiddenBits = true;
    static constexpr bool kIsSingle = std::is_same_v<L, Single>;
    static constexpr s32 kMaxExponent = max_exponent;
    static constexpr s32 kMinExponent = 1 - max_exponent;
    static constexpr s32 kLargest = (2 << L::kPrecision) - 1;

    static constexpr u32 l_and_r(u32 hidden) { return kIsSingle ? hidden >> 16 : hidden; }

    // Which way the exact result lay from the rounded one: -1, 0 or 1.
    static constexpr s32 residue(u32 hidden) { return kIsSingle ? s32(hidden & 1) - s32(l_and_r(hidden) & 1) : 0; }

    static constexpr Number unpack(u32 bits, u32 hidden, bool /*flushes_denormals*/) {
        const s32 m = static_cast<s32>(bits << (31 - L::kSignBit)) >> (31 - L::kPrecision);
        const s32 floor = 2 * m + (l_and_r(hidden) >> 1);
        const s32 round = l_and_r(hidden) & 1;
        const s32 stored = bits & L::kExponentMask;
        const s32 exponent = (kIsSingle ? (stored + (hidden & 2) * 128 - 128) & 511 : stored) + kMinExponent;
        const s32 sign = m >> 31;
        const s32 is_special = flag((exponent == kMaxExponent) & ((floor ^ sign) == kLargest));
        return {floor + round, exponent, sign, -round, is_special, is_special & (sign ^ -round)};
    }

    // Returns the visible and the hidden bits.
    [[gnu::always_inline]] static constexpr std::pair<Bits, Bits> pack(Exact exact) {
        const s32 sign = exact.quarters >> 31;
        s32 quarters = negate_if(exact.complement, exact.quarters);
        const bool halves = ((quarters ^ quarters >> 31) >= 8 << L::kPrecision) & (exact.exponent < kMaxExponent);
        quarters = halves ? shift_right_sticky(quarters, 1) : quarters;
        s32 exponent = exact.exponent + halves;

        s32 floor = quarters >> 2;
        s32 round = ((quarters & 3) + (floor & 1) + 1) >> 2;
        s32 quirk = round ^ ((quarters & 3) != 0);

        const s32 is_large = flag((floor ^ floor >> 31) >= 1 << L::kPrecision);
        const s32 overflows = flag(exponent - is_large > kMaxExponent);
        const s32 is_topmost = overflows | exact.is_special;
        const s32 is_extreme = is_topmost | flag(exponent < kMinExponent);
        floor = (floor & ~is_extreme) | (kLargest & is_topmost);
        round = (round & ~is_extreme) | exact.is_nan;
        quirk = exact.is_special ? exact.is_nan : quirk | is_extreme;
        exponent = is_topmost ? kMaxExponent : std::max(exponent, kMinExponent);
        const s32 complement = exact.is_special ? exact.special_sign : is_extreme ? sign : exact.complement;

        floor ^= complement;
        const u32 low_bits = (floor & 1) << 1 | ((round ^ complement) & 1);
        const u32 stored = exponent - kMinExponent + (kIsSingle ? 128 : 0);
        const u32 visible = static_cast<u32>(floor >> 1) << L::kExponentBits | (stored & L::kExponentMask);
        return {visible, kIsSingle ? low_bits << 16 | (stored >> 7 & 2) | ((quirk ^ complement) & 1) : low_bits};
    }
};

using Sf = Ieee<Single>;
using Hf = Ieee<Half>;
using Bf = Ieee<Layout<u16, 7, 8>>;
using Qf32 = Q<Single, 256>;
using Qf16 = Q<Half, 16>;

template <class Result>
[[gnu::always_inline]] constexpr auto sum(Number u, Number v) {
    const bool is_u_big = u.exponent > v.exponent;
    const s32 big = is_u_big ? u.significand : v.significand;
    const s32 small = is_u_big ? v.significand : u.significand;
    const s32 top_exponent = std::max(u.exponent, v.exponent);
    const s32 gap = top_exponent - std::min(u.exponent, v.exponent);

    // The big operand moves one place further if digits may cancel, and if it was rounded up to a power of two.
    const s32 magnitude = negate_if(big >> 31, big);
    const s32 was_below =
        (is_u_big ? u.is_rounded_outward() : v.is_rounded_outward()) & flag((magnitude & (magnitude - 1)) == 0);
    const s32 room = Result::kPrecision - floor_log2(big) - (u.sign ^ v.sign) - was_below;
    const s32 left = big == 0 ? gap : std::min(room, gap);
    const s32 quarters = (big * 4 << (left & 31)) + shift_right_sticky(small * 4, std::min(gap - left, 31));

    // A positive NaN wins over a negative one, and that over infinities.
    const s32 has_nan = u.is_nan | v.is_nan;
    const s32 has_positive_nan = (u.is_nan & ~u.sign) | (v.is_nan & ~v.sign);
    const s32 infinities_cancel = u.is_special & v.is_special & (u.sign ^ v.sign);
    const s32 infinity_sign = ((u.is_special & u.sign) | (v.is_special & v.sign)) & ~infinities_cancel;
    return Result::pack({.quarters = quarters,
                         .exponent = top_exponent - left,
                         .complement = u.direction & v.direction,
                         .is_special = u.is_special | v.is_special,
                         .is_nan = has_nan | infinities_cancel,
                         .special_sign = (has_nan | infinity_sign) & ~has_positive_nan});
}

template <class Result>
[[gnu::always_inline]] constexpr auto normalised(Number u) {
    return sum<Result>(u, {.significand = 0,
                           .exponent = Result::kMinExponent,
                           .sign = -1,
                           .direction = -1,
                           .is_special = 0,
                           .is_nan = 0});
}

// Both operands have the precision of Operand.
template <class Result, class Operand>
[[gnu::always_inline]] constexpr auto product(Number u, Number v) {
    const s32 is_zero = flag((u.significand == 0) | (v.significand == 0));
    const s32 is_special = u.is_special | v.is_special;
    return Result::pack({.quarters = quarters_of_product<Result, Operand>(u.significand, v.significand),
                         .exponent = is_zero ? Result::kMinExponent : u.exponent + v.exponent,
                         .complement = u.sign ^ v.sign ^ (u.is_rounded_outward() & v.is_rounded_outward()),
                         .is_special = is_special,
                         .is_nan = u.is_nan | v.is_nan | (is_special & is_zero),
                         .special_sign = u.sign ^ v.sign});
}

template <class Result, class From>
[[gnu::always_inline]] constexpr Result::Bits to_ieee(u32 bits, u32 hidden) {
    const Number u = From::unpack(bits, hidden, false);
    const u32 rounded =
        Result::round_magnitude(u.significand, u.exponent - From::kPrecision, negate_if(u.sign, From::residue(hidden)));
    const u32 magnitude = std::min<u32>((rounded & flag(u.significand != 0)) | u.is_special, Result::kInfinity);
    return ((magnitude | u.is_nan) & Result::kMagnitudeMask) | (u.sign & 1U << Result::kSignBit);
}

template <class From>
constexpr From::Bits integer_log2(Number u) {
    constexpr s32 kMostPositive = (1U << From::kSignBit) - 1;
    if (u.is_special) return u.is_nan ? kMostPositive : kMostPositive - 1;
    return u.significand == 0 ? ~kMostPositive : floor_log2(u.significand) + u.exponent - From::kPrecision;
}

// f8 has four exponent bits and three of fraction. What would be its negative zero is its only non-number.
struct F8 : qfloat::Ieee<Layout<u8, 3, 4>> {
    static constexpr u8 kNotANumber = 0x80;

    static constexpr u16 to_half(u8 bits) {
        if (bits == 0 || bits == kNotANumber) return bits == 0 ? 0 : 0xffff;
        const qfloat::Number number = unpack(bits);
        return Hf::round(number.significand, number.exponent - kPrecision);
    }

    static constexpr u8 from_half(u16 bits) {
        const qfloat::Number number = qfloat::Hf::unpack(bits);
        const u32 magnitude =
            number.significand == 0 ? 0 : round_magnitude(number.significand, number.exponent - Half::kPrecision);
        if (magnitude > kMagnitudeMask) return kNotANumber;
        return magnitude == 0 ? 0 : magnitude | (number.ieee_sign & 0x80);
    }
};

}  // namespace sim::qfloat::v79
