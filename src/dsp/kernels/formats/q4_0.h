#pragma once

#include "dsp/kernels/formats/format.h"

namespace basalt::kernels {

// A block is an F16 scale and 16 bytes: byte j holds value j + 8 in its low nibble and value 16 + j + 8 in its high
// one.
struct Q4_0 {
    static constexpr Type kType = Type::kQ4_0;
    static constexpr int32_t kLowerBias = 8;
    static constexpr int32_t kUpperBias = 0x88;
    static constexpr float kUpperGain = 16;

    // A whole byte is the lower row's value plus 16 times the upper row's, so the high nibbles are never unpacked.
    static Pair<I32> dot(const std::byte* panel, const BlockValues& x, const BlockSummary& summary) {
        I32 lower = splat(summary.lower_start());
        I32 both = splat(summary.upper_start());
        for (uint32_t j = 0; j < 8; ++j) {
            const U8 bytes = load_at<U8>(panel, j);
            lower = add_dot4(lower, low_nibbles(bytes), x.four(j));
            both = add_dot4(both, bytes, x.four(j));
        }
        return {lower, both - lower};
    }

    static void gather(std::byte* panel, const PlainBlock& block) {
        for (uint32_t j = 0; j < 8; ++j) block.gather_word(panel + j * kVectorBytes, kScaleBytes + j % 4 * 4, j >= 4);
    }

    static void finish_gathered(std::byte* panel) {
        for (uint32_t j = 0; j < 4; ++j) {
            const U8 lower = load_at<U8>(panel, j);
            const U8 upper = load_at<U8>(panel, 4 + j);
            store_at(panel, j, join_nibbles(low_nibbles(lower), low_nibbles(upper)));
            store_at(panel, 4 + j, join_nibbles(high_nibbles(lower), high_nibbles(upper)));
        }
    }

    static I32 lane_values(const std::byte* lane, bool upper) {
        const U8 bytes = load_unaligned<U8>(lane);
        return widen_bytes(upper ? high_nibbles(bytes) : low_nibbles(bytes)) - splat(8);
    }
};

}  // namespace basalt::kernels
