// DMA descriptors: their formats and the rules for each.
#pragma once

#include "sim/chip.h"
#include "sim/units/memory.h"

namespace sim {

// The bytes at one end of a transfer. Rows never overlap.
struct Rows {
    u64 address;
    u32 width;
    u32 count;
    u32 stride;

    u64 start_of(u32 row) const { return address + u64{row} * stride; }
    u64 extent() const { return u64{count - 1} * stride + width; }

    bool overlaps(u64 start, u32 size) const {
        if (start + size <= address || start >= address + extent()) return false;
        if (start <= address) return true;
        const u32 column = static_cast<u32>(start - address) % stride;
        return column < width || column + size > stride;
    }

    bool overlaps(const Rows& other) const;
};

struct Descriptor {
    static constexpr u32 kControlOffset = 4;

    u32 address;
    u32 size;
    u32 next;
    Rows source;
    Rows destination;
    bool source_bypasses_cache;
    bool destination_bypasses_cache;
    bool is_ordered;

    // Faults if the descriptor breaks a rule of this chip.
    static Descriptor fetch(Memory& memory, const Chip& chip, u32 address);

    void mark_done(Memory& memory) const;
};

}  // namespace sim
