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

const std::byte* Arranger::table() {
    if (std::exchange(tabulated_, true)) return table_;
    const I32 lanes = lane_numbers<I32>();
    Pair<I32> places{lanes, lanes + splat(32)};
    // A gather of halfwords takes the even ones' offsets apart from the odd ones'.
    if (element_bytes_ == 2) places = deinterleave(places);
    for (uint32_t v = 0; v * I32::kLanes < offsets_.count; v += 2) {
        const I32 start = splat(static_cast<int32_t>(v * I32::kLanes));
        store_at(table_, v, offsets_of(offsets_.pattern, start + places.lo));
        store_at(table_, v + 1, offsets_of(offsets_.pattern, start + places.hi));
    }
    return table_;
}

void Arranger::operator()(std::byte* to, GatherSource from) {
    const std::byte* offsets = table();
    const uint32_t vectors = divide_up(offsets_.count * element_bytes_, kVectorBytes);
    if (element_bytes_ == 2) {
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
