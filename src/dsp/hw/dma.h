// The user DMA engine's descriptors and instructions. docs/hardware.md has the field layouts.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace basalt::hw {

// An address in DDR. It has no load and no store: only DMA can follow it.
enum class Ddr : uint64_t {};

constexpr Ddr operator+(Ddr address, uint32_t bytes) { return Ddr{static_cast<uint64_t>(address) + bytes}; }

inline constexpr bool kWideDma = __HEXAGON_ARCH__ >= 75;
inline constexpr bool kExtendedDma = __HEXAGON_ARCH__ >= 81;
inline constexpr uint32_t kMaxDmaStride = kWideDma ? (1 << 24) - 1 : (1 << 16) - 1;
inline constexpr uint32_t kMaxDmaRows = (1 << 16) - 1;

// What one descriptor can move. With several rows, width <= stride <= kMaxDmaStride on both sides. A single row can
// be as wide as VTCM. Only a source can lie above 4 GB.
struct DmaRectangle {
    uint64_t from, to;
    uint32_t width, rows;
    uint32_t from_stride, to_stride;
};

class alignas(32) Descriptor {
public:
    // The engine rewrites a descriptor as it works, so every field that it reads is set anew.
    void describe(const DmaRectangle& r, bool ordered) {
        const uint32_t control = kBypassCaches | (ordered ? kOrdered : 0);
        const auto from = static_cast<uint32_t>(r.from);
        const auto to = static_cast<uint32_t>(r.to);
        const auto from_high = kExtendedDma ? static_cast<uint32_t>(r.from >> 32) : 0;
        if (r.rows == 1 && from_high == 0) {
            words_ = {0, control | r.width, from, to};
        } else if constexpr (kWideDma) {
            const uint32_t from_stride = r.rows == 1 ? r.width : r.from_stride;
            const uint32_t to_stride = r.rows == 1 ? r.width : r.to_stride;
            words_ = {0,
                      control | kTwoDimensional | to_stride,
                      from,
                      to,
                      from_high == 0 ? kWide : kExtended | from_high << 8,
                      r.rows << 24 | r.width,
                      from_stride << 8 | r.rows >> 8,
                      0};
        } else {
            words_ = {
                0, control | kTwoDimensional, from, to, 0, r.rows << 16 | r.width, r.to_stride << 16 | r.from_stride,
                0};
        }
    }

    [[nodiscard]] bool done() const { return (static_cast<const volatile uint32_t&>(words_[1]) & kDone) != 0; }

    // Publishes `next` and everything written before it. An idle engine restarts.
    void link(Descriptor& next) {
        asm volatile("release(%1):at\n\tdmlink(%0, %1)" : : "r"(this), "r"(&next) : "memory");
    }

private:
    static constexpr uint32_t kTwoDimensional = 1U << 24;
    static constexpr uint32_t kBypassCaches = 3U << 28;
    static constexpr uint32_t kOrdered = 1U << 30;
    static constexpr uint32_t kDone = 1U << 31;
    static constexpr uint32_t kWide = 9;
    static constexpr uint32_t kExtended = 10;

    // A new descriptor counts as finished, so that it can be the tail of the first link.
    std::array<uint32_t, 8> words_{0, kDone};
};

enum class DmaState : uint32_t { kIdle, kRunning, kFailed };

inline DmaState poll_dma() {
    uint32_t status;
    asm volatile("%0 = dmpoll" : "=r"(status) : : "memory");
    return DmaState{status & 3};
}

// Sleeps until this thread's whole chain has ended.
inline DmaState wait_for_dma() {
    uint32_t status;
    asm volatile("%0 = dmwait" : "=r"(status) : : "memory");
    return DmaState{status & 3};
}

}  // namespace basalt::hw
