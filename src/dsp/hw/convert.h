// Exact conversions between F16 and F32, and loads and stores that apply them.
#pragma once

#include "dsp/hw/qfloat.h"

namespace basalt::hw {

inline constexpr int32_t kInfinityBits = 0x7f800000;
inline constexpr int32_t kMantissaBits = 23;
inline constexpr Half kHalfMinusInfinity{0xfc00};

// The even lanes, and the odd ones.
inline Pair<F32> widen_interleaved(F16 v) {
    const auto mend = [](F32 product) {
        // The product's last bits are noise, and F16's infinities and NaNs came out as 2^16 and up.
        const I32 bits = as<I32>(product) & splat(~0x1fff);
        return as<F32>(bits | keep(abs(as<F32>(bits)) > splat(65504.0F), splat(kInfinityBits)));
    };
    const Pair<Qf32> products = v * splat(Half{0x3c00});
    return {mend(products.lo), mend(products.hi)};
}

inline Pair<F32> widen(F16 v) { return widen_interleaved(interleave(v)); }

// The F16 nearest to each lane, ties to even, in the lane's low half. A qfloat conversion would round twice.
inline I32 half_bits(F32 v) {
    constexpr int32_t kLeastNormal = 113;  // the F32 exponent field of 2^-14
    const I32 one = splat(1);
    const I32 magnitude = as<I32>(abs(v));
    const I32 exponent = min(magnitude >> kMantissaBits, splat(kLeastNormal));
    const I32 rebiased = magnitude - ((exponent - one) << kMantissaBits);
    const I32 dropped = min(splat(kLeastNormal + 13) - exponent, splat(30));
    const I32 below_half = (one << (dropped - one)) - one;
    const I32 rounded = (rebiased + below_half + ((rebiased >> dropped) & one)) >> dropped;
    const I32 bits = select(magnitude > splat(kInfinityBits), splat(0x7e00), min(rounded, splat(0x7c00)));
    return bits | ((as<I32>(v) >> 16) & splat(0x8000));
}

inline F16 narrow(Pair<F32> v) { return as<F16>(pack_low_halves({half_bits(v.lo), half_bits(v.hi)})); }

// Kernels that take either type work on this many values at a time.
inline constexpr uint32_t kPairLanes = 2 * F32::kLanes;

// Values `first` to `first + 63` of an aligned array of Lane.
template <class Lane>
Pair<F32> load_floats(const std::byte* array, uint32_t first) {
    const std::byte* from = array + first * sizeof(Lane);
    if constexpr (std::is_same_v<Lane, Half>) {
        return widen(load<F16>(from));
    } else if constexpr (std::is_same_v<Lane, int32_t>) {
        return {to_float(load<I32>(from)), to_float(load<I32>(from + kVectorBytes))};
    } else {
        return {load<F32>(from), load<F32>(from + kVectorBytes)};
    }
}

template <class Lane>
void store_floats(std::byte* array, uint32_t first, Pair<F32> v) {
    std::byte* to = array + first * sizeof(Lane);
    if constexpr (std::is_same_v<Lane, Half>) {
        store(to, narrow(v));
    } else if constexpr (std::is_same_v<Lane, int32_t>) {
        store(to, truncate(v.lo));
        store(to + kVectorBytes, truncate(v.hi));
    } else {
        store(to, v.lo);
        store(to + kVectorBytes, v.hi);
    }
}

}  // namespace basalt::hw
