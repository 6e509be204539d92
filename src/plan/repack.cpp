#include "plan/repack.h"

#include <array>
#include <cstring>
#include <vector>

#include "plan/job.h"

namespace basalt::plan {
namespace {

constexpr uint32_t kLanes = wire::kPanelRows / 2;
constexpr size_t kScaleBytes = sizeof(ggml_fp16_t);

// The blocks of rows r and 32 + r as words: the lower row's values, then the upper row's. They make one lane of a
// panel.
template <wire::Type Type>
using Lane = std::array<uint32_t, 2 * (block_bytes(Type) - kScaleBytes) / sizeof(uint32_t)>;

// Each of these is its own inverse. In Q4_0, the lower row's high nibbles change places with the upper row's low ones.
void recode(Lane<wire::Type::kQ4_0>& words) {
    for (size_t j = 0; j < 4; ++j) {
        const uint32_t difference = ((words[j] >> 4) ^ words[4 + j]) & 0x0f0f0f0f;
        words[j] ^= difference << 4;
        words[4 + j] ^= difference;
    }
}

void recode(Lane<wire::Type::kQ8_0>& words) {
    for (uint32_t& word : words) word ^= 0x80808080;
}

template <wire::Type Type, bool ToPanels>
void convert_band(const std::byte* from, std::byte* to, uint32_t blocks) {
    constexpr size_t kValueBytes = block_bytes(Type) - kScaleBytes;
    constexpr size_t kScales = panel_bytes(Type) - wire::kVectorBytes;
    Lane<Type> words;
    for (size_t b = 0; b < blocks; ++b) {
        for (size_t r = 0; r < kLanes; ++r) {
            const size_t lane = b * panel_bytes(Type) + r * sizeof(uint32_t);
            const auto block = [&](size_t half) { return ((half * kLanes + r) * blocks + b) * block_bytes(Type); };
            if constexpr (ToPanels) {
                for (size_t half = 0; half < 2; ++half) {
                    std::memcpy(to + lane + kScales + half * kScaleBytes, from + block(half), kScaleBytes);
                    std::memcpy(&words[half * words.size() / 2], from + block(half) + kScaleBytes, kValueBytes);
                }
                recode(words);
                for (size_t j = 0; j < words.size(); ++j) std::memcpy(to + lane + j * wire::kVectorBytes, &words[j], 4);
            } else {
                for (size_t j = 0; j < words.size(); ++j)
                    std::memcpy(&words[j], from + lane + j * wire::kVectorBytes, 4);
                recode(words);
                for (size_t half = 0; half < 2; ++half) {
                    std::memcpy(to + block(half), from + lane + kScales + half * kScaleBytes, kScaleBytes);
                    std::memcpy(to + block(half) + kScaleBytes, &words[half * words.size() / 2], kValueBytes);
                }
            }
        }
    }
}

template <bool ToPanels>
void convert_band(const Bands& bands, const std::byte* from, std::byte* to) {
    if (bands.type == wire::Type::kQ4_0) return convert_band<wire::Type::kQ4_0, ToPanels>(from, to, bands.blocks);
    convert_band<wire::Type::kQ8_0, ToPanels>(from, to, bands.blocks);
}

template <bool ToPanels>
void convert_in_place(const Bands& bands, std::byte* data) {
    std::vector<std::byte> before(bands.band_bytes());
    for (uint32_t i = 0; i < bands.count; ++i, data += before.size()) {
        std::memcpy(before.data(), data, before.size());
        convert_band<ToPanels>(bands, before.data(), data);
    }
}

}  // namespace

uint32_t panel_rows(const ggml_tensor& weights) {
    if (!has_panels(wire_type(weights.type)) || !ggml_is_contiguous(&weights)) return 0;
    const int64_t left_over = weights.ne[1] % wire::kPanelRows;
    // The bands must be one run of bytes.
    if (left_over != 0 && ggml_nrows(&weights) != weights.ne[1]) return 0;
    return weights.ne[1] - left_over;
}

std::optional<Bands> Bands::of(const ggml_tensor& weights) {
    const uint32_t rows = panel_rows(weights);
    if (rows == 0) return std::nullopt;
    return Bands{.type = wire_type(weights.type),
                 .blocks = static_cast<uint32_t>(weights.ne[0] / wire::kBlockValues),
                 .count = static_cast<uint32_t>(rows / wire::kPanelRows * weights.ne[2] * weights.ne[3])};
}

void Bands::pack(std::byte* data) const { convert_in_place<true>(*this, data); }
void Bands::unpack(std::byte* data) const { convert_in_place<false>(*this, data); }
void Bands::unpack_band(const std::byte* panels, std::byte* rows) const { convert_band<false>(*this, panels, rows); }

}  // namespace basalt::plan
