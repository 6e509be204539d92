// What the DSP's cache may hold of one region. It keeps no data, only enough state to see missing maintenance.
#pragma once

#include "sim/types.h"
#include "sim/units/pages.h"

namespace sim {

inline constexpr u32 kLineSize = 128;

enum class Caching {
    none,      // VTCM
    private_,  // only the DSP writes it during its lifetime
    shared,    // the host may write it between calls
};

struct Maintenance {
    bool clean;
    bool invalidate;
};

class CacheLines {
public:
    CacheLines() = default;
    CacheLines(u32 base, u32 size, Caching caching);

    // True if an access would change no state and break no rule.
    bool is_ready_to_read(u32 offset) const { return states_.get()[offset / kLineSize] & kValid; }
    bool is_ready_to_write(u32 offset) const { return states_.get()[offset / kLineSize] & kOwned; }

    // Sends the next write to this line down the slow path.
    void watch_writes(u32 offset) { states_.get()[offset / kLineSize] &= ~kOwned; }

    void read(u32 address, u32 size);
    void write(u32 address, u32 size);
    void read_bypassing(u32 address, u32 size);
    void write_bypassing(u32 address, u32 size);
    void maintain(u32 address, u32 size, Maintenance maintenance);
    void maintain_all(Maintenance maintenance);

    // The end of a call: the host now reads and writes shared memory.
    void hand_to_host();

private:
    enum State : u8 {
        kValid = 1,
        kOwned = 2,
        kDirty = 4,
        kStale = 8,         // memory has changed behind a cached copy
        kInvalidated = 16,  // in this call
    };

    template <class Visit>
    void touch_lines(u32 address, u32 size, Visit visit);
    template <class Visit>
    void visit_touched_lines(u32 address, u32 size, Visit visit);

    Pages states_;
    u32 base_ = 0;
    u32 size_ = 0;
    Caching caching_ = Caching::none;
    bool is_all_invalidated_ = false;
    // Lines outside this range are in their first state, so gigabytes that only DMA touches cost nothing.
    u32 first_touched_ = ~0U;
    u32 end_touched_ = 0;
};

}  // namespace sim
