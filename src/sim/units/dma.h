// The user DMA engines, one for each hardware thread.
//
// A transfer stays in flight until the guest has seen it end: by the done bit of its descriptor or a later one,
// by an idle dmpoll, or by dmwait. So a missing wait is caught even when the data would have arrived in time.
#pragma once

#include <vector>

#include "sim/timing/costs.h"
#include "sim/timing/counters.h"
#include "sim/units/descriptor.h"

namespace sim {

class Dma {
public:
    Dma(Memory& memory, const Chip& chip, Counters& counters);
    Dma(const Dma&) = delete;
    Dma& operator=(const Dma&) = delete;

    // Everything below acts for this thread, at the time on its clock.
    void switch_to(u32 thread, const u64& clock) {
        thread_ = thread;
        clock_ = &clock;
    }

    void start(u32 descriptor);
    void link(u32 tail, u32 descriptor);
    bool poll_is_running();
    // Returns the time at which the engine falls idle.
    u64 wait();

    // When the last transfer of any engine ends.
    u64 busy_until() const { return busy_until_; }

    // The end of a call: nothing may still be on its way to or from the host's memory.
    void require_host_memory_idle() const;

private:
    struct Transfer : Descriptor {
        u32 thread;
        u64 ends_at;
    };

    const Transfer* last_of(u32 thread) const;
    void enqueue_chain(u32 address);
    void enqueue(const Descriptor& descriptor);
    void check_against_others(const Descriptor& descriptor) const;
    void check_cache(const Rows& rows, Access access, bool bypasses);
    void count_in_blocks(const Descriptor& descriptor, int change);
    void retire_through(const Transfer& last);
    void deliver(const Transfer& transfer);
    void on_core_access(u32 address, u32 size, Access access);

    Memory& memory_;
    const Chip& chip_;
    Counters& counters_;
    timing::Bus bus_;
    std::vector<Transfer> in_flight_;  // oldest first
    u32 thread_ = 0;
    const u64* clock_ = nullptr;
    u64 busy_until_ = 0;
};

}  // namespace sim
