// Reductions across lanes.
#pragma once

#include "dsp/hw/qfloat.h"

namespace basalt::hw {

// Every lane receives the result for its group of `Group` neighbours.
template <uint32_t Group, class V, class Combine>
V reduce_groups(V v, Combine combine) {
    for (uint32_t distance = Group / 2; distance > 0; distance /= 2) v = combine(v, exchange(v, distance));
    return v;
}

inline F32 sum_of_lanes(F32 v) {
    return reduce_groups<F32::kLanes>(v, [](F32 a, F32 b) { return a + b; });
}

inline F32 max_of_lanes(F32 v) {
    return reduce_groups<F32::kLanes>(v, [](F32 a, F32 b) { return max(a, b); });
}

// The sums of neighbouring lanes: a's, then b's. Five levels of this turn 32 vectors into their 32 totals.
inline F32 fold(F32 a, F32 b) {
    const auto [even, odd] = deinterleave(Pair<F32>{a, b});
    return even + odd;
}

}  // namespace basalt::hw
