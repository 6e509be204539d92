// Floating-point arithmetic. HVX computes in qfloat. Before v79 that format has no zero, infinity or NaN, and results
// can be a unit or two from IEEE's: these operators are for finite values, and ieee.h has ones for the rest.
#pragma once

#include "dsp/hw/vector.h"

namespace basalt::hw {

// From v79 one operation and its conversion give IEEE's result exactly.
inline constexpr bool kIeeeResults = __HEXAGON_ARCH__ >= 79;

// The result of arithmetic. It can be added to; every other use converts it to F32 first, so its bits are never
// stored, permuted or multiplied while cancellation has left them unnormalised.
//
// From v79 a qfloat register has hidden bits, which LLVM 22 drops when it copies or spills one. There each result is
// converted at once, and scripts/check_qfloat.py fails the build if even that leaves room for a copy.
class Qf32 {
public:
    Qf32() : raw_(Q6_V_vzero()) {}  // as qfloat this is 2^-150, which converts to 0

    operator F32() const { return {kIeeeResults ? raw_ : Q6_Vsf_equals_Vqf32(raw_)}; }

    friend Qf32 operator+(F32 a, F32 b);
    friend Qf32 operator-(F32 a, F32 b);
    friend Qf32 operator*(F32 a, F32 b);
    friend Pair<Qf32> operator*(F16 a, F16 b);
    friend F16 narrow_interleaved(Pair<Qf32> v);

    friend Qf32 operator+(Qf32 a, Qf32 b) {
        return Qf32(kIeeeResults ? Q6_Vqf32_vadd_VsfVsf(a.raw_, b.raw_) : Q6_Vqf32_vadd_Vqf32Vqf32(a.raw_, b.raw_));
    }
    friend Qf32 operator-(Qf32 a, Qf32 b) {
        return Qf32(kIeeeResults ? Q6_Vqf32_vsub_VsfVsf(a.raw_, b.raw_) : Q6_Vqf32_vsub_Vqf32Vqf32(a.raw_, b.raw_));
    }
    friend Qf32 operator+(Qf32 a, F32 b) {
        return Qf32(kIeeeResults ? Q6_Vqf32_vadd_VsfVsf(a.raw_, b.raw) : Q6_Vqf32_vadd_Vqf32Vsf(a.raw_, b.raw));
    }
    friend Qf32 operator+(F32 a, Qf32 b) { return b + a; }
    Qf32& operator+=(Qf32 other) { return *this = *this + other; }

private:
    explicit Qf32(HVX_Vector qfloat) : raw_(kIeeeResults ? Q6_Vsf_equals_Vqf32(qfloat) : qfloat) {}

    HVX_Vector raw_;
};

inline Qf32 operator+(F32 a, F32 b) { return Qf32(Q6_Vqf32_vadd_VsfVsf(a.raw, b.raw)); }
inline Qf32 operator-(F32 a, F32 b) { return Qf32(Q6_Vqf32_vsub_VsfVsf(a.raw, b.raw)); }
inline Qf32 operator*(F32 a, F32 b) { return Qf32(Q6_Vqf32_vmpy_VsfVsf(a.raw, b.raw)); }

// The products of the even lanes, and of the odd ones.
inline Pair<Qf32> operator*(F16 a, F16 b) {
    const HVX_VectorPair products = Q6_Wqf32_vmpy_VhfVhf(a.raw, b.raw);
    return {Qf32(Q6_V_lo_W(products)), Qf32(Q6_V_hi_W(products))};
}

// lo gives the even lanes and hi the odd ones. For values within F16's range.
inline F16 narrow_interleaved(Pair<Qf32> v) {
    if constexpr (kIeeeResults) {
        // The conversion reads a pair of registers, which the compiler would fill by copying.
        HVX_Vector halves;
        asm("v30.qf32 = vadd(%1.sf, %3.sf)\n\tv31.qf32 = vadd(%2.sf, %3.sf)\n\t%0.hf = v31:30.qf32"
            : "=v"(halves)
            : "v"(v.lo.raw_), "v"(v.hi.raw_), "v"(Q6_V_vzero())
            : "v30", "v31");
        return {halves};
    }
    return {Q6_Vhf_equals_Wqf32(Q6_W_vcombine_VV(v.hi.raw_, v.lo.raw_))};
}

inline Qf32 operator+(F32 a, float b) { return a + splat(b); }
inline Qf32 operator+(Qf32 a, float b) { return a + splat(b); }
inline Qf32 operator*(F32 a, float b) { return a * splat(b); }

inline void store(void* aligned, Qf32 v) { store(aligned, F32(v)); }

inline I32 sign_bit(F32 v) { return as<I32>(v) & splat(INT32_MIN); }
inline F32 flip_sign(F32 v, I32 sign) { return as<F32>(as<I32>(v) ^ sign); }
inline F32 operator-(F32 v) { return flip_sign(v, splat(INT32_MIN)); }
inline F32 abs(F32 v) { return as<F32>(as<I32>(v) & splat(INT32_MAX)); }
inline F32 min(F32 a, F32 b) { return {Q6_Vsf_vmin_VsfVsf(a.raw, b.raw)}; }
inline F32 max(F32 a, F32 b) { return {Q6_Vsf_vmax_VsfVsf(a.raw, b.raw)}; }
inline Mask operator>(F32 a, F32 b) { return {Q6_Q_vcmp_gt_VsfVsf(a.raw, b.raw)}; }

inline F32 to_float(I32 v) { return {Q6_Vsf_equals_Vw(v.raw)}; }
// Towards zero, saturating. A sum or product is never an exact integer, so leave a margin.
inline I32 truncate(F32 v) { return {Q6_Vw_equals_Vsf(v.raw)}; }

}  // namespace basalt::hw
