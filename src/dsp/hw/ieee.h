// IEEE arithmetic, for users' values: they may be infinite or NaN, may overflow, or may be whole numbers on their way
// to becoming indices. Before v79 it is done in integers, at ten times the cost of qfloat.
#pragma once

#include "dsp/hw/math.h"

namespace basalt::hw::ieee {

inline I32 magnitude(F32 v) { return as<I32>(abs(v)); }
inline Mask not_finite(I32 magnitude) { return magnitude > splat(kInfinityBits - 1); }

inline constexpr int32_t kLeadingBit = 1 << kMantissaBits;

// A finite magnitude as integer * 2^exponent.
struct Parts {
    I32 integer, exponent;

    // The integer has 24 bits unless it is 0, even for a denormal.
    static Parts of(I32 magnitude) {
        const Mask denormal = magnitude < splat(kLeadingBit);
        const I32 normal = select(denormal, as<I32>(to_float(magnitude)), magnitude);
        return {keep(magnitude > zero<I32>(), (normal & splat(kLeadingBit - 1)) | splat(kLeadingBit)),
                (normal >> kMantissaBits) - select(denormal, splat(150 + 149), splat(150))};
    }

    // Notes in the lowest bit that nonzero bits were lost below it, which is all that rounding needs to know.
    [[nodiscard]] Parts inexact_where(Mask lost) const { return {integer | keep(lost, splat(1)), exponent}; }

    // The conversion from an integer does the rounding. A denormal result is rounded again, and can be a unit off.
    [[nodiscard]] I32 rounded() const {
        const I32 bits = as<I32>(to_float(integer));
        const I32 fraction = bits & splat(kLeadingBit - 1);
        const I32 field = (bits >> kMantissaBits) + exponent;
        const I32 one = splat(1);
        const I32 twice_denormal = (fraction | splat(kLeadingBit)) >> min(zero<I32>() - field, splat(30));
        const I32 finite = select(field < one, (twice_denormal + one) >> 1, (field << kMantissaBits) | fraction);
        return keep(integer > zero<I32>(), select(field > splat(254), splat(kInfinityBits), finite));
    }
};

inline F32 add(F32 a, F32 b) {
    if constexpr (kIeeeResults) return a + b;
    constexpr int32_t kGuardBits = 6;
    const F32 larger = select(magnitude(a) > magnitude(b), a, b);
    const Parts x = Parts::of(magnitude(larger));
    const Parts y = Parts::of(min(magnitude(a), magnitude(b)));
    const I32 shift = min(x.exponent - y.exponent, splat(30));
    const I32 wide = y.integer << kGuardBits;
    const I32 aligned = Parts{wide >> shift, {}}.inexact_where((wide >> shift << shift) < wide).integer;
    const I32 sum = (x.integer << kGuardBits) + select(as<I32>(a ^ b) < zero<I32>(), zero<I32>() - aligned, aligned);

    const Mask opposite = as<I32>(a) == as<I32>(-b);
    const I32 finite = keep(~opposite, Parts{sum, x.exponent - splat(kGuardBits)}.rounded() | sign_bit(larger));
    return select(not_finite(magnitude(larger)), select(opposite, as<F32>(splat(kNanBits)), larger), as<F32>(finite));
}

inline F32 multiply(F32 a, F32 b) {
    if constexpr (kIeeeResults) return a * b;
    const Parts x = Parts::of(magnitude(a));
    const Parts y = Parts::of(magnitude(b));
    // The top 30 of the product's 48 bits, from halves of 12.
    const auto halves = [](I32 v) { return Pair<I32>{v & splat(0xfff), v >> 12}; };
    const auto [x_low, x_high] = halves(x.integer);
    const auto [y_low, y_high] = halves(y.integer);
    const I32 low = x_low * y_low;
    const I32 middle = x_high * y_low + x_low * y_high + (low >> 12);
    const Parts product{((x_high * y_high) << 6) + (middle >> 6), x.exponent + y.exponent + splat(18)};
    const I32 finite = product.inexact_where(((middle & splat(63)) | halves(low).lo) > zero<I32>()).rounded();

    const I32 larger = max(magnitude(a), magnitude(b));
    const I32 special = select(min(magnitude(a), magnitude(b)) == zero<I32>(), splat(kNanBits), larger);
    return as<F32>(select(not_finite(larger), special, finite) | sign_bit(a ^ b));
}

// No chip can divide. A reciprocal gives the quotient to within a few dozen units, and the remainder gives the rest.
inline F32 divide(F32 a, F32 b) {
    constexpr int32_t kScale = 25;
    const I32 top = magnitude(a);
    const I32 bottom = magnitude(b);
    const Parts x = Parts::of(top);
    const Parts y = Parts::of(bottom);
    const F32 inverse = reciprocal(to_float(y.integer));
    // Both terms overflow, and their small difference does not.
    const auto remainder = [&](I32 quotient) { return (x.integer << kScale) - quotient * y.integer; };
    I32 quotient = truncate(to_float(x.integer) * inverse * static_cast<float>(1 << kScale));
    quotient = quotient + truncate(to_float(remainder(quotient)) * inverse + 128.5F) - splat(128);
    const I32 left = remainder(quotient);
    quotient = quotient - keep(left < zero<I32>(), splat(1));
    const I32 finite = Parts{quotient << 1, x.exponent - y.exponent - splat(kScale + 1)}
                           .inexact_where(~(left == zero<I32>()))
                           .rounded();

    const I32 infinity = splat(kInfinityBits);
    const Mask huge = (top == infinity) | (bottom == zero<I32>());
    const Mask tiny = (top == zero<I32>()) | (bottom == infinity);
    const I32 result = select(huge, infinity, keep(~tiny, finite));
    return as<F32>(select((huge & tiny) | (max(top, bottom) > infinity), splat(kNanBits), result) | sign_bit(a ^ b));
}

// Do values like these, in the first lane, suggest that results will be exact and that a program may count on it?
// They do if one is a whole number, or if all have few significant bits.
template <class... Values>
bool looks_exact(Values... values) {
    if constexpr (kIeeeResults) return false;
    const Mask whole = ((magnitude(to_float(truncate(values))) == magnitude(values)) | ...);
    const Mask all_short = ((as<I32>(values) | ...) & splat(0xfff)) == zero<I32>();
    return any((whole | all_short) & first_lanes<F32>(1));
}

// Notes whether values were all small enough that plain sums and products of them cannot overflow. It costs three
// operations for two values, where the functions above cost dozens.
class RangeWatch {
public:
    // Of the values' high halves, the signed maximum is the largest positive one, and the unsigned the most negative.
    void see(F32 a, F32 b) {
        if constexpr (kIeeeResults) return;
        const HVX_Vector high_halves = Q6_Vh_vshuffo_VhVh(a.raw, b.raw);
        positive_.raw = Q6_Vh_vmax_VhVh(positive_.raw, high_halves);
        negative_.raw = Q6_Vuh_vmax_VuhVuh(negative_.raw, high_halves);
    }

    void see(F32 v) { see(v, v); }

    [[nodiscard]] bool all_moderate() const {
        if constexpr (kIeeeResults) return true;
        constexpr int32_t kLimit = std::bit_cast<int32_t>(0x1p62F) >> 16;
        const HVX_Vector largest = Q6_Vh_vmax_VhVh(positive_.raw, (negative_ & I16{Q6_Vh_vsplat_R(0x7fff)}).raw);
        return !any({Q6_Q_vcmp_gt_VhVh(largest, Q6_Vh_vsplat_R(kLimit))});
    }

private:
    I16 positive_ = zero<I16>();
    I16 negative_ = zero<I16>();
};

}  // namespace basalt::hw::ieee
