// Typed HVX vectors: memory access, integer lanes, masks and permutes.
#pragma once

#include <hexagon_types.h>
#include <hvx_hexagon_protos.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

namespace basalt::hw {

inline constexpr uint32_t kVectorBytes = 128;

enum class Half : uint16_t {};

template <class T>
struct Vector {
    using Lane = T;
    static constexpr uint32_t kLanes = kVectorBytes / sizeof(T);
    HVX_Vector raw;
};

using U8 = Vector<uint8_t>;
using I16 = Vector<int16_t>;
using I32 = Vector<int32_t>;
using F16 = Vector<Half>;
using F32 = Vector<float>;

template <class V>
struct Pair {
    V lo, hi;
};

// One bit for each byte.
struct Mask {
    HVX_VectorPred raw;
};

template <class To, class T>
To as(Vector<T> v) {
    return {v.raw};
}

template <class V>
Pair<V> unpair(HVX_VectorPair pair) {
    return {{Q6_V_lo_W(pair)}, {Q6_V_hi_W(pair)}};
}

// Constants

template <class V>
V zero() {
    return {Q6_V_vzero()};
}

inline I32 splat(int32_t value) { return {Q6_V_vsplat_R(value)}; }
inline F32 splat(float value) { return {Q6_V_vsplat_R(std::bit_cast<int32_t>(value))}; }
inline F16 splat(Half value) { return {Q6_Vh_vsplat_R(static_cast<uint16_t>(value))}; }
inline U8 splat_byte(uint8_t value) { return {Q6_V_vsplat_R(static_cast<int32_t>(value * 0x01010101U))}; }

// Memory. Every load reads a whole vector.

template <class V>
V load(const void* aligned) {
    return {*static_cast<const HVX_Vector*>(aligned)};
}

using UnalignedVector [[gnu::aligned(1)]] = HVX_Vector;

template <class V>
V load_unaligned(const void* from) {
    return {*static_cast<const UnalignedVector*>(from)};
}

template <class T>
void store(void* aligned, Vector<T> v) {
    *static_cast<HVX_Vector*>(aligned) = v.raw;
}

template <class T>
void store_unaligned(void* to, Vector<T> v) {
    *static_cast<UnalignedVector*>(to) = v.raw;
}

// Masks

template <class V>
V lane_numbers() {
    alignas(kVectorBytes) static constexpr auto kNumbers = [] {
        std::array<typename V::Lane, V::kLanes> numbers{};
        for (uint32_t i = 0; i < V::kLanes; ++i) numbers[i] = i;
        return numbers;
    }();
    return load<V>(kNumbers.data());
}

// Any count: none if it is not positive, all if it is a vector's worth or more.
template <class V>
Mask first_lanes(int32_t count) {
    const int32_t bytes = std::clamp<int32_t>(count, 0, V::kLanes) * sizeof(typename V::Lane);
    return {Q6_Q_vcmp_gt_VubVub(Q6_Vb_vsplat_R(bytes), lane_numbers<U8>().raw)};
}

inline Mask operator&(Mask a, Mask b) { return {Q6_Q_and_QQ(a.raw, b.raw)}; }
inline Mask operator|(Mask a, Mask b) { return {Q6_Q_or_QQ(a.raw, b.raw)}; }
inline Mask operator~(Mask a) { return {Q6_Q_not_Q(a.raw)}; }

template <class T>
Vector<T> select(Mask mask, Vector<T> where_set, Vector<T> elsewhere) {
    return {Q6_V_vmux_QVV(mask.raw, where_set.raw, elsewhere.raw)};
}

template <class T>
Vector<T> keep(Mask mask, Vector<T> v) {
    return {Q6_V_vand_QV(mask.raw, v.raw)};
}

// Bits

template <class T>
Vector<T> operator&(Vector<T> a, Vector<T> b) {
    return {Q6_V_vand_VV(a.raw, b.raw)};
}

template <class T>
Vector<T> operator|(Vector<T> a, Vector<T> b) {
    return {Q6_V_vor_VV(a.raw, b.raw)};
}

template <class T>
Vector<T> operator^(Vector<T> a, Vector<T> b) {
    return {Q6_V_vxor_VV(a.raw, b.raw)};
}

// Integer lanes

inline I32 operator+(I32 a, I32 b) { return {Q6_Vw_vadd_VwVw(a.raw, b.raw)}; }
inline I32 operator-(I32 a, I32 b) { return {Q6_Vw_vsub_VwVw(a.raw, b.raw)}; }
inline I32 operator*(I32 a, I32 b) { return {Q6_Vw_vmpyieacc_VwVwVuh(Q6_Vw_vmpyieo_VhVh(a.raw, b.raw), a.raw, b.raw)}; }
inline I32 operator<<(I32 a, int32_t bits) { return {Q6_Vw_vasl_VwR(a.raw, bits)}; }
inline I32 operator>>(I32 a, int32_t bits) { return {Q6_Vw_vasr_VwR(a.raw, bits)}; }
inline I32 operator<<(I32 a, I32 bits) { return {Q6_Vw_vasl_VwVw(a.raw, bits.raw)}; }
inline I32 operator>>(I32 a, I32 bits) { return {Q6_Vw_vasr_VwVw(a.raw, bits.raw)}; }
inline I32 min(I32 a, I32 b) { return {Q6_Vw_vmin_VwVw(a.raw, b.raw)}; }
inline I32 max(I32 a, I32 b) { return {Q6_Vw_vmax_VwVw(a.raw, b.raw)}; }
inline Mask operator==(I32 a, I32 b) { return {Q6_Q_vcmp_eq_VwVw(a.raw, b.raw)}; }
inline Mask operator>(I32 a, I32 b) { return {Q6_Q_vcmp_gt_VwVw(a.raw, b.raw)}; }
inline Mask operator<(I32 a, I32 b) { return b > a; }

inline U8 low_nibbles(U8 v) { return v & splat_byte(0x0f); }
inline U8 high_nibbles(U8 v) { return {Q6_Vub_vlsr_VubR(v.raw, 4)}; }
inline U8 join_nibbles(U8 low, U8 high) { return low | as<U8>(as<I32>(high) << 4); }

// Adds to each lane the dot product of its four unsigned bytes with the four signed bytes of a scalar.
inline I32 add_dot4(I32 sum, U8 bytes, uint32_t signed_bytes) {
    return {Q6_Vw_vrmpyacc_VwVubRb(sum.raw, bytes.raw, static_cast<int32_t>(signed_bytes))};
}

// The first 32 bytes, one in each lane.
inline I32 widen_bytes(U8 v) { return {Q6_V_lo_W(Q6_Wuw_vunpack_Vuh(Q6_V_lo_W(Q6_Wuh_vunpack_Vub(v.raw))))}; }

// The low halves of all the lanes, in order.
inline I16 pack_low_halves(Pair<I32> v) { return {Q6_Vh_vpacke_VwVw(v.hi.raw, v.lo.raw)}; }

inline U8 pack_low_bytes(I16 v) { return {Q6_Vb_vpacke_VhVh(v.raw, v.raw)}; }

// Lane i of the result holds the low bytes of the four vectors' lanes i.
inline U8 merge_low_bytes(I32 b0, I32 b1, I32 b2, I32 b3) {
    return {Q6_Vb_vshuffe_VbVb(Q6_Vh_vshuffe_VhVh(b3.raw, b1.raw), Q6_Vh_vshuffe_VhVh(b2.raw, b0.raw))};
}

// Each lane, which must be below 32, chooses one of the table's first 32 bytes.
inline I32 look_up(U8 table, I32 index) {
    // The instruction reads its table from the even bytes.
    return I32{Q6_Vb_vlut32_VbVbI(index.raw, Q6_Vb_vshuff_Vb(table.raw), 0)} & splat(0xff);
}

// Permutes

// Lane i takes lane i + lanes, cyclically.
template <class T>
Vector<T> rotate_down(Vector<T> v, int32_t lanes) {
    return {Q6_V_vror_VR(v.raw, lanes * static_cast<int32_t>(sizeof(T)))};
}

// Lane i takes lane i ^ distance.
template <class T>
Vector<T> exchange(Vector<T> v, uint32_t distance) {
    return {Q6_V_vdelta_VV(v.raw, splat_byte(distance * sizeof(T)).raw)};
}

template <class T>
Vector<T> broadcast_first(Vector<T> v) {
    return {Q6_V_vdelta_VV(v.raw, (lane_numbers<U8>() & splat_byte(kVectorBytes - sizeof(T))).raw)};
}

// {a0 a1 a2 ...}, {b0 b1 b2 ...} become a0 b0 a1 b1 ...
template <class V>
Pair<V> interleave(Pair<V> v) {
    return unpair<V>(Q6_W_vshuff_VVR(v.hi.raw, v.lo.raw, -static_cast<int32_t>(sizeof(typename V::Lane))));
}

// The even lanes of both vectors, then the odd ones.
template <class V>
Pair<V> deinterleave(Pair<V> v) {
    return unpair<V>(Q6_W_vdeal_VVR(v.hi.raw, v.lo.raw, -static_cast<int32_t>(sizeof(typename V::Lane))));
}

// The same two, for the halves of one vector.
inline F16 interleave(F16 v) { return {Q6_Vh_vshuff_Vh(v.raw)}; }
inline F16 deinterleave(F16 v) { return {Q6_Vh_vdeal_Vh(v.raw)}; }

// Writes 1 to kLanes lanes at any address and touches nothing else.
template <class T>
void store_first(void* to, Vector<T> v, uint32_t count) {
    const int32_t start = reinterpret_cast<uintptr_t>(to) % kVectorBytes;
    const int32_t end = start + count * sizeof(T);
    auto* line = reinterpret_cast<HVX_Vector*>(static_cast<std::byte*>(to) - start);
    const HVX_Vector placed = rotate_down(as<U8>(v), -start).raw;
    Q6_vmem_QRIV((first_lanes<U8>(end) & ~first_lanes<U8>(start)).raw, line, placed);
    if (end > int32_t{kVectorBytes}) Q6_vmem_QRIV(first_lanes<U8>(end - kVectorBytes).raw, line + 1, placed);
}

// Slow: the scalar core waits for the vector unit.
inline bool any(Mask mask) {
    I32 bits = keep(mask, splat(-1));
    for (int32_t lanes = I32::kLanes / 2; lanes > 0; lanes /= 2) bits = bits | rotate_down(bits, lanes);
    return Q6_R_vextract_VR(bits.raw, 0) != 0;
}

}  // namespace basalt::hw
