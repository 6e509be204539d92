// Arithmetic on users' values, which may be infinite or NaN, or may overflow. Finite results are qfloat's.
#pragma once

#include "dsp/hw/math.h"

namespace basalt::hw::ieee {

inline I32 magnitude(F32 v) { return as<I32>(abs(v)); }
inline Mask not_finite(I32 magnitude) { return magnitude > splat(kInfinityBits - 1); }

// A qfloat result beyond F32's range converts to the bits of a NaN.
inline I32 overflow_to_infinity(F32 v) { return min(magnitude(v), splat(kInfinityBits)); }

inline F32 add(F32 a, F32 b) {
    if constexpr (kIeeeResults) return a + b;
    const F32 sum = a + b;
    const F32 larger = select(magnitude(a) > magnitude(b), a, b);
    const F32 special = select(as<I32>(a) == as<I32>(-b), as<F32>(splat(kNanBits)), larger);
    return select(not_finite(magnitude(larger)), special, as<F32>(overflow_to_infinity(sum) | sign_bit(sum)));
}

inline F32 multiply(F32 a, F32 b) {
    if constexpr (kIeeeResults) return a * b;
    const I32 larger = max(magnitude(a), magnitude(b));
    const I32 special = select(min(magnitude(a), magnitude(b)) == zero<I32>(), splat(kNanBits), larger);
    return as<F32>(select(not_finite(larger), special, overflow_to_infinity(a * b)) | sign_bit(a ^ b));
}

// A finite magnitude as mantissa * 2^(exponent - 127), with the mantissa from 1 to 2 even if it is a denormal.
struct Parts {
    F32 mantissa;
    I32 exponent;

    static Parts of(I32 magnitude) {
        const Mask denormal = magnitude < splat(1 << kMantissaBits);
        const I32 normal = select(denormal, as<I32>(to_float(magnitude)), magnitude);
        return {as<F32>((normal & splat((1 << kMantissaBits) - 1)) | as<I32>(splat(1.0F))),
                (normal >> kMantissaBits) - keep(denormal, splat(149))};
    }

    // Denormal results are rounded half up.
    [[nodiscard]] I32 joined() const {
        const I32 fraction = as<I32>(mantissa) & splat((1 << kMantissaBits) - 1);
        const I32 field = exponent + (as<I32>(mantissa) >> kMantissaBits) - splat(127);
        const I32 one = splat(1);
        const I32 twice_denormal = (fraction | splat(1 << kMantissaBits)) >> min(zero<I32>() - field, splat(30));
        const I32 finite = select(field < one, (twice_denormal + one) >> 1, (field << kMantissaBits) | fraction);
        return select(field > splat(254), splat(kInfinityBits), finite);
    }
};

// HVX cannot divide. Working on the mantissas keeps the reciprocal in range whatever the exponents are.
inline F32 divide(F32 a, F32 b) {
    const I32 top = magnitude(a);
    const I32 bottom = magnitude(b);
    const Parts x = Parts::of(top);
    const Parts y = Parts::of(bottom);
    const F32 inverse = reciprocal(y.mantissa);
    const F32 rough = x.mantissa * inverse;
    const F32 quotient = (x.mantissa - F32(rough * y.mantissa)) * inverse + rough;

    const I32 infinity = splat(kInfinityBits);
    const Mask huge = (top == infinity) | (bottom == zero<I32>());
    const Mask tiny = (top == zero<I32>()) | (bottom == infinity);
    const I32 result =
        select(huge, infinity, keep(~tiny, Parts{quotient, x.exponent - y.exponent + splat(127)}.joined()));
    return as<F32>(select((huge & tiny) | (max(top, bottom) > infinity), splat(kNanBits), result) | sign_bit(a ^ b));
}

// Notes whether values were all small enough that plain sums and products of them cannot overflow. It costs three
// operations for two values, where the functions above cost a dozen.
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

// Sums and products of F16 values often fall exactly between two F16 values. Rounding qfloat's noise away first lets
// those ties go to even, as they do on a CPU.
inline F32 without_noise(F32 v) {
    if constexpr (kIeeeResults) return v;
    const I32 bits = as<I32>(v);
    return select(not_finite(magnitude(v)), v, as<F32>((bits + splat(8)) & splat(~15)));
}

}  // namespace basalt::hw::ieee
