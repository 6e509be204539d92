#pragma once

#include "dsp/kernels/formats/format.h"

namespace basalt::kernels {

// A block is an F16 scale and 32 signed bytes.
struct Q8_0 {
    static constexpr Type kType = Type::kQ8_0;
    static constexpr int32_t kLowerBias = 128;
    static constexpr int32_t kUpperBias = 128;
    static constexpr float kUpperGain = 1;

    static Pair<I32> dot(const std::byte* panel, const BlockValues& x, const BlockSummary& summary) {
        I32 lower = splat(summary.lower_start());
        I32 upper = lower;
        for (uint32_t j = 0; j < 8; ++j) {
            lower = add_dot4(lower, load_at<U8>(panel, j), x.four(j));
            upper = add_dot4(upper, load_at<U8>(panel, 8 + j), x.four(j));
        }
        return {lower, upper};
    }

    static void gather(std::byte* panel, const PlainBlock& block) {
        for (uint32_t j = 0; j < 16; ++j) block.gather_word(panel + j * kVectorBytes, kScaleBytes + j % 8 * 4, j >= 8);
    }

    static void finish_gathered(std::byte* panel) {
        for (uint32_t j = 0; j < 16; ++j) store_at(panel, j, biased(load_at<U8>(panel, j)));
    }

    static I32 lane_values(const std::byte* lane, bool upper) {
        return widen_bytes(load_unaligned<U8>(lane + (upper ? wire::kBlockValues : 0))) - splat(128);
    }

private:
    static U8 biased(U8 signed_bytes) { return signed_bytes ^ splat_byte(0x80); }
};

}  // namespace basalt::kernels
