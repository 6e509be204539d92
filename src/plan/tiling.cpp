#include "plan/tiling.h"

namespace basalt::plan {
namespace {

constexpr uint64_t kTwoVectors = 2 * wire::kVectorBytes;

constexpr uint64_t align_up(uint64_t value, uint64_t step) { return (value + step - 1) / step * step; }

}  // namespace

uint64_t VtcmLayout::place(uint64_t bytes, bool within_page) {
    if (const uint64_t page = resources_.vtcm_page; within_page) {
        if (end_ % page + bytes > page) end_ = align_up(end_, page);
        too_large_ |= bytes > page;
    }
    const uint64_t start = end_;
    end_ += align_up(bytes, kTwoVectors) + kTwoVectors;
    return start;
}

wire::Slots VtcmLayout::one_slot(uint64_t rows, uint64_t pitch) {
    return {static_cast<uint32_t>(place(rows * pitch, false)), 0, static_cast<uint32_t>(pitch)};
}

wire::Slots VtcmLayout::two_slots(uint64_t rows, uint64_t pitch) {
    wire::Slots slots = one_slot(rows, pitch);
    slots.slot_stride = place(rows * pitch, false) - slots.offset;
    return slots;
}

wire::Slots VtcmLayout::two_gather_sources(uint64_t rows, uint64_t pitch) {
    const uint64_t first = place(rows * pitch, true);
    const uint64_t second = place(rows * pitch, true);
    return {static_cast<uint32_t>(first), static_cast<uint32_t>(second - first), static_cast<uint32_t>(pitch)};
}

wire::Slots VtcmLayout::one_gather_source(uint64_t rows, uint64_t pitch) {
    return {static_cast<uint32_t>(place(rows * pitch, true)), 0, static_cast<uint32_t>(pitch)};
}

wire::Offsets VtcmLayout::offsets(const std::vector<Direction>& box) {
    wire::Offsets offsets{.pattern = {}, .count = 1, .slots = {}};
    wire::Pattern& pattern = offsets.pattern;
    uint32_t inner_span = 0;
    for (const auto& [extent, stride] : box) {
        if (extent == 1) continue;
        if (stride != inner_span) {
            pattern.inverse.at(pattern.rank) = 1.0F / static_cast<float>(offsets.count);
            pattern.step.at(pattern.rank++) = static_cast<int32_t>(stride - inner_span);
        }
        offsets.count *= extent;
        inner_span = stride * extent;
    }
    too_large_ |= offsets.count > wire::kMaxPatternElements;
    offsets.slots = one_slot(1, padded_bytes(offsets.count, sizeof(int32_t)));
    return offsets;
}

uint32_t preferred_tile_bytes(const wire::Resources& resources, uint64_t total_bytes) {
    constexpr uint64_t kLeast = 8 * 1024;
    constexpr uint64_t kMost = 128 * 1024;
    return std::clamp(align_up(total_bytes / resources.threads + 1, kTwoVectors), kLeast, kMost);
}

}  // namespace basalt::plan
