// HVX qfloat arithmetic of v68 to v75, one lane at a time.
//
// Every function is free of branches, so that a loop over lanes becomes host vector code.
#pragma once

#include <algorithm>

#include "sim/types.h"

namespace sim::qfloat {

// The value significand * 2^(exponent - precision), with |significand| below 2^(precision + 1).
struct Number {
    s32 significand;
    s32 exponent;
    s32 ieee_sign;  // all ones for an IEEE operand with its sign bit set, else 0
};

template <class Storage, int fraction_bits, int exponent_bits>
struct Layout {
    using Bits = Storage;
    static constexpr s32 kPrecision = fraction_bits;
    static constexpr s32 kExponentBits = exponent_bits;
    static constexpr s32 kExponentMask = (1 << exponent_bits) - 1;
    static constexpr s32 kBias = kExponentMask / 2;
    static constexpr s32 kSignBit = fraction_bits + exponent_bits;
};

using Single = Layout<u32, 23, 8>;
using Half = Layout<u16, 10, 5>;

constexpr s32 negate_if(s32 all_ones, s32 value) { return (value ^ all_ones) - all_ones; }

// Exact up to 2^24, and far below any other answer for zero. Few hosts count leading zeros in vectors.
constexpr s32 floor_log2(s32 value) { return (std::bit_cast<s32>(static_cast<float>(value)) >> 23 & 0xff) - 127; }

// The lowest bit of the result records whether anything was lost, which keeps later comparisons exact.
template <class T>
constexpr s32 shift_right_sticky(T value, s32 count) {
    const T kept = value >> count;
    return static_cast<s32>(kept) | (kept << count != value);
}

// sf or hf. The all-ones exponent is an ordinary binade.
template <class L>
struct Ieee : L {
    static constexpr u32 kMagnitudeMask = (1U << L::kSignBit) - 1;
    static constexpr u32 kInfinity = L::kExponentMask << L::kPrecision;

    static constexpr s32 sign_of(u32 bits) { return static_cast<s32>(bits << (31 - L::kSignBit)) >> 31; }

    static constexpr Number unpack(u32 bits) {
        const s32 biased = std::max<s32>(bits >> L::kPrecision & L::kExponentMask, 1);
        const s32 magnitude = (bits & kMagnitudeMask) - ((biased - 1) << L::kPrecision);
        return {negate_if(sign_of(bits), magnitude), biased - L::kBias, sign_of(bits)};
    }

    static constexpr bool is_nan(u32 bits) { return (bits & kMagnitudeMask) > kInfinity; }
    static constexpr u32 flushed(u32 bits) { return bits & kInfinity ? bits : bits & ~kMagnitudeMask; }

    // Rounds |significand| * 2^scale, which is not zero, to nearest even; the result may exceed the format.
    // The sign of `nudge` breaks ties.
    static constexpr u32 round_magnitude(s32 significand, s32 scale, s32 nudge = 0) {
        const s32 top = floor_log2(significand);
        const s32 biased = top + scale + L::kBias;
        const u32 normal = (static_cast<u32>(negate_if(significand >> 31, significand)) << ((26 - top) & 31)) + nudge;
        const s32 dropped = std::min(26 - L::kPrecision + std::max(1 - biased, 0), 28);
        const u32 rounded = (normal + (1U << (dropped - 1)) - 1 + (normal >> dropped & 1)) >> dropped;
        return (static_cast<u32>(std::max(biased - 1, 0)) << L::kPrecision) + rounded;
    }

    // The same with its sign, saturated.
    static constexpr L::Bits round(s32 significand, s32 scale) {
        return std::min(round_magnitude(significand, scale), kMagnitudeMask) | static_cast<u32>(significand < 0)
                                                                                   << L::kSignBit;
    }

    // Integers that sort as the values do: with the zeros equal, and with -0 below +0.
    static constexpr s32 rank(u32 bits) { return negate_if(sign_of(bits), bits & kMagnitudeMask); }
    static constexpr s32 strict_rank(u32 bits) { return sign_of(bits) ^ (bits & kMagnitudeMask); }
};

// qf32 or qf16: a two's-complement m above an exponent, meaning (2m + 1) * 2^(exponent - precision).
template <class L>
struct Q : L {
    static constexpr s32 kMinExponent = -L::kBias;
    static constexpr s32 kMaxExponent = L::kBias + 1;

    static constexpr Number unpack(u32 bits) {
        const s32 m = static_cast<s32>(bits << (31 - L::kSignBit)) >> (31 - L::kPrecision);
        return {2 * m + 1, static_cast<s32>(bits & L::kExponentMask) - L::kBias, 0};
    }

    // `quarters` is four times the significand, with a sticky lowest bit. `complement` is all ones or 0.
    [[gnu::always_inline]] static constexpr L::Bits pack(s32 quarters, s32 exponent, s32 complement) {
        constexpr s32 kCarry = 8 << L::kPrecision;
        const s32 sign = quarters >> 31;
        const bool carries = (quarters ^ sign) >= kCarry;
        const bool halves = carries | (exponent == kMinExponent - 1);
        const s32 scaled = halves ? shift_right_sticky(quarters, 1) : quarters;
        const s32 quotient = scaled >> 4;
        const s32 remainder = scaled & 15;

        // Between two odd significands lies an even one, which the next exponent can express.
        const bool is_even = !halves & (exponent != kMaxExponent) & (remainder > 6) & (remainder <= 10);
        s32 m = is_even ? quotient : 2 * quotient + (remainder > 8);
        s32 e = exponent + (halves | is_even);

        const bool overflows = e > kMaxExponent;
        m = overflows ? sign ^ ((1 << L::kPrecision) - 1) : m;
        e = overflows ? kMaxExponent : e;
        const bool vanishes = (quarters == 0) | (exponent < kMinExponent - 1);
        m = vanishes ? sign : m;
        e = vanishes ? kMinExponent : e;
        return static_cast<u32>(m ^ complement) << L::kExponentBits | (e + L::kBias);
    }
};

using Sf = Ieee<Single>;
using Hf = Ieee<Half>;
using Qf32 = Q<Single>;
using Qf16 = Q<Half>;

template <class Result>
[[gnu::always_inline]] constexpr Result::Bits sum(Number u, Number v) {
    const s32 complement = u.ieee_sign & v.ieee_sign;
    const bool is_u_big = u.exponent > v.exponent;
    const s32 big = negate_if(complement, is_u_big ? u.significand : v.significand);
    const s32 small = negate_if(complement, is_u_big ? v.significand : u.significand);
    const s32 top_exponent = std::max(u.exponent, v.exponent);
    const s32 gap = top_exponent - std::min(u.exponent, v.exponent);

    // The big operand is normalised as far as the gap allows, and the small one moves the rest of the way.
    const s32 left = std::min(Result::kPrecision - floor_log2(big), gap);
    const s32 quarters = (big * 4 << left) + shift_right_sticky(small * 4, std::min(gap - left, 31));
    return Result::pack(quarters, top_exponent - left, complement);
}

template <class Result, class U, class V>
[[gnu::always_inline]] constexpr Result::Bits add(u32 u, u32 v) {
    return sum<Result>(U::unpack(u), V::unpack(v));
}

template <class Result, class U, class V>
[[gnu::always_inline]] constexpr Result::Bits subtract(u32 u, u32 v) {
    constexpr bool kIsIeee = requires { V::kMagnitudeMask; };
    const Number subtrahend = V::unpack(v);
    return sum<Result>(U::unpack(u),
                       {-subtrahend.significand, subtrahend.exponent, kIsIeee ? ~subtrahend.ieee_sign : 0});
}

// Four times the product of two significands of Operand's precision, in Result's, with a sticky lowest bit.
template <class Result, class Operand>
constexpr s32 quarters_of_product(s32 a, s32 b) {
    constexpr s32 kExcess = 2 * Operand::kPrecision - Result::kPrecision - 2;
    if constexpr (kExcess < 0) {
        return a * b << -kExcess;
    } else if constexpr (Operand::kPrecision == Half::kPrecision) {
        return shift_right_sticky(a * b, kExcess);
    } else {
        return shift_right_sticky(s64{a} * b, kExcess);
    }
}

template <class Result, class U, class V>
[[gnu::always_inline]] constexpr Result::Bits multiply(u32 u_bits, u32 v_bits) {
    const Number u = U::unpack(u_bits);
    const Number v = V::unpack(v_bits);
    const s32 quarters =
        quarters_of_product<Result, U>(negate_if(u.ieee_sign, u.significand), negate_if(v.ieee_sign, v.significand));
    return Result::pack(quarters, u.exponent + v.exponent, u.ieee_sign ^ v.ieee_sign);
}

template <class Result, class From>
[[gnu::always_inline]] constexpr Result::Bits to_ieee(u32 bits) {
    const Number number = From::unpack(bits);
    return Result::round(number.significand, number.exponent - From::kPrecision);
}

// Truncates toward zero, or rounds to nearest even; saturates.
template <class From, bool rounds = false>
[[gnu::always_inline]] constexpr From::Bits to_integer(u32 bits) {
    const Number number = From::unpack(bits);
    const s32 scale = number.exponent - From::kPrecision;
    const u32 magnitude = negate_if(number.ieee_sign, number.significand);
    const s32 dropped = std::clamp(-scale, 0, 31);
    const u32 bias = rounds && dropped != 0 ? (1U << (dropped - 1)) - 1 + (magnitude >> dropped & 1) : 0;
    const u32 whole = ((magnitude << std::clamp(scale, 0, 7)) + bias) >> dropped;
    const bool overflows = number.exponent >= From::kSignBit;
    return overflows ? From::kMagnitudeMask ^ number.ieee_sign : negate_if(number.ieee_sign, whole);
}

}  // namespace sim::qfloat
