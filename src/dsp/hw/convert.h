// Exact conversions between F32 and the narrower formats, and loads and stores that apply them.
#pragma once

#include "dsp/hw/qfloat.h"

namespace basalt::hw {

inline constexpr int32_t kInfinityBits = 0x7f800000;
inline constexpr int32_t kNanBits = 0x7fc00000;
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

// The magnitude of each lane in a narrower format, ties to even. A qfloat conversion would round twice.
template <int32_t Mantissa, int32_t Bias>
I32 round_magnitude(F32 v) {
    constexpr int32_t kLeastNormal = 128 - Bias;  // as an exponent field of F32
    const I32 one = splat(1);
    const I32 magnitude = as<I32>(abs(v));
    const I32 exponent = min(magnitude >> kMantissaBits, splat(kLeastNormal));
    const I32 rebiased = magnitude - ((exponent - one) << kMantissaBits);
    const I32 dropped = min(splat(kLeastNormal + kMantissaBits - Mantissa) - exponent, splat(30));
    const I32 below_half = (one << (dropped - one)) - one;
    return (rebiased + below_half + ((rebiased >> dropped) & one)) >> dropped;
}

inline Mask is_nan(F32 v) { return as<I32>(abs(v)) > splat(kInfinityBits); }

// These three leave their results in the low bits of each lane.
inline I32 half_bits(F32 v) {
    const I32 bits = select(is_nan(v), splat(0x7e00), min(round_magnitude<10, 15>(v), splat(0x7c00)));
    return bits | ((as<I32>(v) >> 16) & splat(0x8000));
}

inline I32 bfloat_bits(F32 v) {
    const I32 bits = as<I32>(v);
    return select(is_nan(v), bits | splat(0x400000), bits + splat(0x7fff) + ((bits >> 16) & splat(1))) >> 16;
}

// E4M3 has no infinity, and saturates.
inline I32 fp8_bits(F32 v) {
    const I32 bits = min(round_magnitude<3, 7>(v), splat(0x7e)) | ((as<I32>(v) >> 24) & splat(0x80));
    return select(is_nan(v), splat(0x7f), bits);
}

inline F32 from_fp8_bits(I32 bits) {
    const I32 magnitude = bits & splat(0x7f);
    const I32 normal = (magnitude << 20) + splat((127 - 7) << kMantissaBits);
    const I32 denormal = max(as<I32>(to_float(magnitude)) - splat(9 << kMantissaBits), zero<I32>());
    const I32 value = select(magnitude < splat(8), denormal, select(magnitude == splat(0x7f), splat(kNanBits), normal));
    return as<F32>(value | ((bits << 24) & splat(INT32_MIN)));
}

enum class Bfloat : uint16_t {};
enum class Fp8 : uint8_t {};

// Kernels that take any type work on this many values at a time.
inline constexpr uint32_t kPairLanes = 2 * F32::kLanes;

// Values `first` to `first + 63` of an aligned array of Lane.
template <class Lane>
Pair<F32> load_floats(const std::byte* array, uint32_t first) {
    const std::byte* from = array + first * sizeof(Lane);
    if constexpr (std::is_same_v<Lane, Half>) {
        return widen(load<F16>(from));
    } else if constexpr (std::is_same_v<Lane, Bfloat>) {
        const I32 both = as<I32>(interleave(load<F16>(from)));
        return {as<F32>(both << 16), as<F32>(both & splat(~0xffff))};
    } else if constexpr (std::is_same_v<Lane, Fp8>) {
        const U8 bytes = load_unaligned<U8>(from);
        return {from_fp8_bits(widen_bytes(bytes)), from_fp8_bits(widen_bytes(rotate_down(bytes, 32)))};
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
        store(to, pack_low_halves({half_bits(v.lo), half_bits(v.hi)}));
    } else if constexpr (std::is_same_v<Lane, Bfloat>) {
        store(to, pack_low_halves({bfloat_bits(v.lo), bfloat_bits(v.hi)}));
    } else if constexpr (std::is_same_v<Lane, Fp8>) {
        store_first(to, pack_low_bytes(pack_low_halves({fp8_bits(v.lo), fp8_bits(v.hi)})), kPairLanes);
    } else if constexpr (std::is_same_v<Lane, int32_t>) {
        store(to, truncate(v.lo));
        store(to + kVectorBytes, truncate(v.hi));
    } else {
        store(to, v.lo);
        store(to + kVectorBytes, v.hi);
    }
}

}  // namespace basalt::hw
