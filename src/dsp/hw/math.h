// Elementary functions of finite values, good to a few units in the last place.
#pragma once

#include <numbers>

#include "dsp/hw/convert.h"

namespace basalt::hw {

// Stands in for minus infinity, which qfloat arithmetic would turn into NaN.
inline constexpr float kVeryNegative = -1e30F;

// c0 + c1 x + c2 x^2 + ...
template <class... Rest>
Qf32 polynomial(F32 x, float c0, float c1, Rest... rest) {
    if constexpr (sizeof...(rest) == 0) {
        return x * c1 + c0;
    } else {
        return x * polynomial(x, c1, rest...) + c0;
    }
}

// Exactly 0 below -126.5; saturates at 2^127.
inline F32 exp2(F32 x) {
    x = min(max(x, splat(-127.0F)), splat(127.0F));
    const I32 exponent = truncate(x + 127.5F);
    const F32 fraction = x - to_float(exponent - splat(127));
    // Interpolates 2^x at the Chebyshev nodes of [-1/2, 1/2].
    const F32 power =
        polynomial(fraction, 1.00000008F, 0.693147188F, 0.240221075F, 0.0555035711F, 0.00967603192F, 0.00133908634F);
    return power * as<F32>(exponent << kMantissaBits);
}

inline F32 exp(F32 x) { return exp2(x * std::numbers::log2e_v<float>); }

// For magnitudes from 2^-125 to 2^125. Negating the exponent is within 13%, and each Newton step squares the error.
inline F32 reciprocal(F32 x) {
    F32 estimate = as<F32>(splat(0x7ef311c7) - as<I32>(x));
    for (int step = 0; step < 3; ++step) estimate = estimate * (-x * estimate + 1.0F) + estimate;
    return estimate;
}

// For positive normal values, in the same way.
inline F32 reciprocal_sqrt(F32 x) {
    F32 estimate = as<F32>(splat(0x5f375a86) - (as<I32>(x) >> 1));
    const F32 minus_half_x = x * -0.5F;
    for (int step = 0; step < 3; ++step) estimate = estimate * (minus_half_x * estimate * estimate + 0.5F) + estimate;
    return estimate;
}

// The exponential is taken of -|x|, so that it cannot overflow.
[[gnu::always_inline]] inline F32 sigmoid(F32 x) {
    const F32 small = exp(max(-abs(x), splat(kVeryNegative)));
    const F32 result = select(x > zero<F32>(), splat(1.0F), small) * reciprocal(small + 1.0F);
    // Past 24 ln 2 it is exactly 1 in F32, so products with it can be exact ties in a narrower type.
    return select(x > splat(24 * std::numbers::ln2_v<float>), splat(1.0F), result);
}

inline F32 tanh(F32 x) {
    const F32 magnitude = min(abs(x), splat(10.0F));
    const F32 far = sigmoid(magnitude * 2.0F) * 2.0F + -1.0F;
    // That subtraction cancels near 0, where the series converges quickly.
    const F32 near = magnitude * polynomial(magnitude * magnitude, 1.0F, -1.0F / 3, 2.0F / 15, -17.0F / 315);
    return flip_sign(select(magnitude > splat(0.2F), far, near), sign_bit(x));
}

// An angle in units of 2^-32 turns, so that integer overflow does the range reduction, exactly.
struct Phase {
    I32 units;

    static Phase from_turns(F32 turns) {
        const I32 whole = truncate(turns);
        const F32 fraction = select(whole == zero<I32>(), turns, F32(turns - to_float(whole)));
        return {truncate(fraction * 0x1p31F) << 1};
    }

    Phase operator*(I32 times) const { return {units * times}; }
};

struct SineCosine {
    F32 sine, cosine;
};

inline SineCosine sine_cosine(Phase phase) {
    constexpr int32_t kQuarter = 1 << 30;
    const I32 quadrant = (phase.units + splat(kQuarter / 2)) & splat(-kQuarter);
    const F32 x = to_float(phase.units - quadrant) * (std::numbers::pi_v<float> * 0x1p-31F);
    const F32 square = x * x;
    const F32 sine = x * polynomial(square, 1.0F, -1.0F / 6, 1.0F / 120, -1.0F / 5040, 1.0F / 362880);
    const F32 cosine = polynomial(square, 1.0F, -1.0F / 2, 1.0F / 24, -1.0F / 720, 1.0F / 40320);
    const Mask swapped = (quadrant << 1) < zero<I32>();
    return {flip_sign(select(swapped, cosine, sine), sign_bit(as<F32>(quadrant))),
            flip_sign(select(swapped, sine, cosine), sign_bit(as<F32>(quadrant + splat(kQuarter))))};
}

}  // namespace basalt::hw
