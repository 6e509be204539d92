#include "dsp/kernels/arrange.h"

namespace basalt::kernels {
namespace {

I32 offsets_of(const wire::Pattern& pattern, I32 places) {
    // Half an element keeps each quotient clear of the integers, where rounding would decide it.
    const F32 centres = to_float(places) + 0.5F;
    I32 offsets = zero<I32>();
    for (uint32_t d = 0; d < pattern.rank; ++d) {
        offsets = offsets + truncate(centres * pattern.inverse[d]) * splat(pattern.step[d]);
    }
    return offsets;
}

}  // namespace

void tabulate(std::byte* offsets, const wire::Pattern& pattern, uint32_t count, uint32_t element_bytes) {
    const I32 lanes = lane_numbers<I32>();
    Pair<I32> places{lanes, lanes + splat(32)};
    if (element_bytes == 2) places = deinterleave(places);
    for (uint32_t first = 0; first < count; first += kPairLanes, offsets += 2 * kVectorBytes) {
        const I32 start = splat(static_cast<int32_t>(first));
        store_at(offsets, 0, offsets_of(pattern, start + places.lo));
        store_at(offsets, 1, offsets_of(pattern, start + places.hi));
    }
}

void arrange(std::byte* to, GatherSource from, const std::byte* offsets, uint32_t count, uint32_t element_bytes) {
    const uint32_t vectors = divide_up(count * element_bytes, kVectorBytes);
    if (element_bytes == 2) {
        for (uint32_t v = 0; v < vectors; ++v) {
            gather_halfwords(to + v * kVectorBytes, from,
                             {load_at<I32>(offsets, 2 * v), load_at<I32>(offsets, 2 * v + 1)});
        }
    } else {
        for (uint32_t v = 0; v < vectors; ++v) gather_words(to + v * kVectorBytes, from, load_at<I32>(offsets, v));
    }
    finish_gathers(to);
}

}  // namespace basalt::kernels
