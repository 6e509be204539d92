#include "backend/buffer.h"

#include <algorithm>
#include <cstring>
#include <span>
#include <vector>

namespace basalt::backend {
namespace {

template <class Iterator>
struct Entries {
    Iterator first, last;

    [[nodiscard]] Iterator begin() const { return first; }
    [[nodiscard]] Iterator end() const { return last; }
};

template <class Map>
auto overlapping(Map& weights, size_t offset, size_t bytes) {
    auto first = weights.lower_bound(offset);
    if (bytes == 0) return Entries<decltype(first)>{first, first};
    if (first != weights.begin()) {
        const auto& [start, earlier] = *std::prev(first);
        if (start + earlier.bands.bytes() > offset) --first;
    }
    return Entries<decltype(first)>{first, weights.lower_bound(offset + bytes)};
}

}  // namespace

void Buffer::read(size_t offset, std::span<std::byte> to) const {
    std::memcpy(to.data(), memory_.data() + offset, to.size());

    const size_t end = offset + to.size();
    for (const auto& [start, weights] : overlapping(weights_, offset, to.size())) {
        if (weights.layout != Layout::kPanels) continue;
        std::vector<std::byte> rows(weights.bands.band_bytes());
        const size_t first_band = start + (std::max(offset, start) - start) / rows.size() * rows.size();
        for (size_t band = first_band; band < std::min(end, start + weights.bands.bytes()); band += rows.size()) {
            weights.bands.unpack_band(memory_.data() + band, rows.data());
            const size_t from = std::max(band, offset);
            std::memcpy(&to[from - offset], &rows[from - band], std::min(band + rows.size(), end) - from);
        }
    }
}

std::span<std::byte> Buffer::open_for_writing(size_t offset, size_t bytes) {
    const auto touched = overlapping(weights_, offset, bytes);
    for (const auto& [start, weights] : touched) {
        const bool replaced = offset <= start && start + weights.bands.bytes() <= offset + bytes;
        if (weights.layout == Layout::kPanels && !replaced) weights.bands.unpack(memory_.data() + start);
    }
    weights_.erase(touched.first, touched.last);
    return {memory_.data() + offset, bytes};
}

void Buffer::propose(size_t offset, const plan::Bands& bands) {
    const auto others = overlapping(weights_, offset, bands.bytes());
    if (others.first == others.last) weights_.emplace(offset, Weights{bands, Layout::kProposed});
}

void Buffer::veto(size_t offset, size_t bytes) {
    for (auto& [start, weights] : overlapping(weights_, offset, bytes)) {
        if (weights.layout == Layout::kPanels) weights.bands.unpack(memory_.data() + start);
        weights.layout = Layout::kVetoed;
    }
}

bool Buffer::stands(size_t offset, const plan::Bands& bands) const {
    const auto found = weights_.find(offset);
    return found != weights_.end() && found->second.bands == bands && found->second.layout != Layout::kVetoed;
}

void Buffer::repack(size_t offset) {
    Weights& weights = weights_.at(offset);
    if (weights.layout == Layout::kProposed) weights.bands.pack(memory_.data() + offset);
    weights.layout = Layout::kPanels;
}

}  // namespace basalt::backend
