#include "dsp/kernels/quantise.h"

namespace basalt::kernels {

void QuantisedRow::fill(const std::byte* __restrict floats, uint32_t blocks, int32_t lower_bias,
                        int32_t upper_bias) const {
    constexpr uint32_t kBlockLanes = I32::kLanes / wire::kActivationGroupBlocks;
    const I32 field = lane_numbers<I32>() & splat(int32_t{kBlockLanes - 1});
    const I32 start_per_sum = select(field == zero<I32>(), splat(-lower_bias), splat(-upper_bias));
    const Mask scale_field = field == splat(int32_t{offsetof(BlockSummary, scale) / sizeof(int32_t)});

    // Each group is one long chain of dependent steps, so two go side by side.
#pragma clang loop unroll_count(2)
    for (uint32_t b = 0; b < blocks; b += wire::kActivationGroupBlocks) {
        // Lane i of x0 to x3 holds values 4i to 4i+3, so that a block is eight lanes.
        const auto [even01, odd01] = deinterleave(Pair<F32>{load_at<F32>(floats, b), load_at<F32>(floats, b + 1)});
        const auto [even23, odd23] = deinterleave(Pair<F32>{load_at<F32>(floats, b + 2), load_at<F32>(floats, b + 3)});
        const auto [x0, x2] = deinterleave(Pair<F32>{even01, even23});
        const auto [x1, x3] = deinterleave(Pair<F32>{odd01, odd23});

        const F32 largest = reduce_groups<kBlockLanes>(max(max(abs(x0), abs(x1)), max(abs(x2), abs(x3))),
                                                       [](F32 a, F32 c) { return max(a, c); });
        // Truncating to 16 fractional bits and then rounding those gives the nearest integer.
        const F32 gain = reciprocal(max(largest, splat(0x1p-100F))) * (127 * 0x1p16F);
        const auto rounded = [&](F32 x) { return (truncate(x * gain) + splat(0x8000)) >> 16; };
        const I32 q0 = rounded(x0);
        const I32 q1 = rounded(x1);
        const I32 q2 = rounded(x2);
        const I32 q3 = rounded(x3);
        store(values + b, merge_low_bytes(q0, q1, q2, q3));

        const I32 sums = reduce_groups<kBlockLanes>(q0 + q1 + (q2 + q3), [](I32 a, I32 c) { return a + c; });
        const Qf32 scale = largest * (1.0F / 127);
        store(summaries + b, select(scale_field, as<I32>(narrow_interleaved({scale, scale})), sums * start_per_sum));
    }
}

}  // namespace basalt::kernels
