#pragma once

#include <array>
#include <cstdint>

#include "dsp/hw/dma.h"
#include "dsp/stream/region.h"

namespace basalt::stream {

// One thread's chain of DMA descriptors. Transfers complete in the order in which they were asked for.
class Channel {
public:
    // Stands for everything that had been asked for when it was taken.
    enum class Ticket : uint32_t {};

    void load(Region& region) { transfer(region, true); }
    void store(Region& region) { transfer(region, false); }

    // The next transfer will not start before the earlier ones have ended.
    void fence() { fenced_ = true; }

    [[nodiscard]] Ticket ticket() const { return Ticket{issued_}; }
    void wait(Ticket ticket);
    void drain() { wait(ticket()); }

    // After a fault nothing more moves, and nothing waits.
    [[nodiscard]] bool failed() const { return failed_; }

private:
    static constexpr uint32_t kRingSize = 256;

    void transfer(Region& region, bool to_vtcm);
    void issue(const hw::DmaRectangle& rectangle);
    hw::Descriptor& descriptor(uint32_t number) { return ring_[number % kRingSize]; }

    // Descriptors are numbered from 1, and the numbers wrap.
    std::array<hw::Descriptor, kRingSize> ring_;
    uint32_t issued_ = 0;
    uint32_t completed_ = 0;
    bool fenced_ = false;
    bool failed_ = false;
};

}  // namespace basalt::stream
