// The virtual clock, in core cycles. It orders threads and DMA; it knows nothing of stalls or cache misses.
#pragma once

#include <algorithm>

#include "sim/chip.h"

namespace sim::timing {

constexpr u32 packet_cycles(bool uses_hvx) { return uses_hvx ? 2 : 1; }

constexpr u64 cycles_in_ns(const Chip& chip, u64 nanoseconds) { return nanoseconds * chip.clock_mhz / 1000; }

// The utimer register counts at 19.2 MHz.
constexpr u64 timer_ticks(const Chip& chip, u64 cycles) { return cycles * 192 / (chip.clock_mhz * 10); }

// The path to DDR that all DMA engines share.
class Bus {
public:
    explicit Bus(const Chip& chip) : chip_(chip) {}

    // Returns when the transfer ends. Its latency passes while earlier transfers still hold the bus.
    u64 schedule(u64 issued_at, u64 bytes) {
        const u64 start = std::max(issued_at + cycles_in_ns(chip_, kLatencyNs), free_at_);
        free_at_ = start + cycles_in_ns(chip_, bytes) / kBytesPerNs;
        return free_at_;
    }

private:
    static constexpr u64 kLatencyNs = 300;
    static constexpr u64 kBytesPerNs = 60;

    const Chip& chip_;
    u64 free_at_ = 0;
};

}  // namespace sim::timing
