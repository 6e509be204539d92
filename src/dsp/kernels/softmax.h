// What SOFT_MAX and attention share.
#pragma once

#include "dsp/kernels/prelude.h"

namespace basalt::kernels {

// The denominator of a softmax over the scores seen so far: the sum of exp(score - peak).
struct RunningSoftmax {
    F32 peak = splat(kVeryNegative);  // the same in every lane
    F32 sums = zero<F32>();           // by lane

    // Makes room for scores up to `highest`, and returns the factor by which all earlier weights shrink.
    F32 raise_peak(F32 highest) {
        const F32 earlier = std::exchange(peak, max(peak, highest));
        const F32 shrink = exp(earlier - peak);
        sums = sums * shrink;
        return shrink;
    }

    F32 weigh(F32 scores) {
        const F32 weights = exp(scores - peak);
        sums = sums + weights;
        return weights;
    }

    // A sink is one more score, with no value. Returns the factor of raise_peak.
    F32 add_sink(const std::byte* aligned) {
        const F32 sink = max(broadcast_first(load<F32>(aligned)), splat(kVeryNegative));
        const F32 shrink = raise_peak(sink);
        sums = sums + keep(first_lanes<F32>(1), exp(sink - peak));
        return shrink;
    }

    // Finite even if there was no score at all.
    [[nodiscard]] F32 inverse_total() const { return reciprocal(max(sum_of_lanes(sums), splat(0x1p-100F))); }
};

inline F32 alibi_slope(const wire::Alibi& alibi, uint32_t head) {
    if (alibi.rate == 0) return splat(1.0F);
    const uint32_t halves = head < alibi.first_heads ? 2 * head + 2 : 2 * (head - alibi.first_heads) + 1;
    return exp2(splat(alibi.rate * 0.5F * static_cast<float>(halves)));
}

// Scores plus their mask, floored so that -infinity takes no part in arithmetic.
inline F32 add_mask(F32 scores, F32 mask, F32 slope) {
    const F32 floor = splat(kVeryNegative);
    return select(mask > floor, F32(mask * slope + scores), floor);
}

}  // namespace basalt::kernels
