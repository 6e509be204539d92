// The DSP process's 32-bit address space. Every access by the core is checked; the usual one costs two table reads.
#pragma once

#include <cstring>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "sim/fault.h"
#include "sim/types.h"
#include "sim/units/cache.h"
#include "sim/units/pages.h"

namespace sim {

inline constexpr u32 kVtcmBase = 0xff000000;

// Fills memory that nobody has written: a NaN as sf and as hf, and an odd address.
void fill_with_junk(u8* bytes, size_t size);

// What to map. Regions are whole cache lines, with unmapped addresses between them.
struct Mapping {
    std::string name;
    u32 size = 0;
    Caching caching = Caching::private_;
    u32 read_only_size = 0;    // from the start
    u32 code_size = 0;         // from the start
    u32 alignment = 0;         // if above 64 KiB
    u32 address = 0;           // 0 for any
    bool is_extended = false;  // above 4 GiB, where only DMA reaches, and only to read
    u8* host = nullptr;        // null for zeroed storage of the region's own
};

// An extended region too is addressed by the low 32 bits, which may wrap around within it.
struct Region {
    u32 base = 0;
    u32 size = 0;
    u8* host = nullptr;
    u16* transfers = nullptr;  // how many DMA transfers span each block
    u32 block_shift = 0;
    CacheLines cache;
    u32 read_only_size = 0;
    u32 code_size = 0;
    Caching caching = Caching::none;
    u64 full_base = 0;
    std::string name;
    Pages storage;
    Pages transfer_storage;

    bool is_extended() const { return full_base != base; }
    u8* at(u32 address) const { return host + (address - base); }
    bool holds(u32 address, u64 length) const { return address - base + length <= size; }
    bool is_near_dma(u32 offset) const { return transfers[offset >> block_shift] != 0; }
};

enum class Access { read, write };

class Memory {
public:
    Memory();

    // Returns null if the address space has no room.
    Region* map(Mapping mapping);
    void unmap(Region& region);

    // For an unmapped address, a region that does not hold it.
    Region& region_near(u32 address) const { return *granules_[address / kGranule]; }
    // The same for the addresses of DMA, which have 40 bits.
    Region& far_region_near(u64 address) const;
    // Faults unless one region allows the whole access.
    Region& region_for(u64 address, u64 size, Access access, std::string_view agent = "the core") const;

    // The bytes must lie within one cache line.
    const u8* readable(u32 address, u32 size) {
        const Region& region = region_near(address);
        const u32 offset = address - region.base;
        if (offset >= region.size || !region.cache.is_ready_to_read(offset) || region.is_near_dma(offset))
            [[unlikely]] {
            check(address, size, Access::read);
        }
        return region.host + offset;
    }

    u8* writable(u32 address, u32 size) {
        if (!is_ready_to_write(address)) [[unlikely]] {
            check(address, size, Access::write);
        }
        return region_near(address).at(address);
    }

    // True if any write to this line is known to be allowed.
    bool is_ready_to_write(u32 address) const {
        const Region& region = region_near(address);
        const u32 offset = address - region.base;
        return offset < region.size && region.cache.is_ready_to_write(offset) && !region.is_near_dma(offset);
    }

    template <class T>
    T load(u32 address) {
        require_alignment(address, sizeof(T));
        T value;
        std::memcpy(&value, readable(address, sizeof(T)), sizeof(T));
        return value;
    }

    template <class T>
    void store(u32 address, const T& value) {
        require_alignment(address, sizeof(T));
        std::memcpy(writable(address, sizeof(T)), &value, sizeof(T));
    }

    // Any size and alignment.
    void read(u32 address, void* to, u32 size);
    void write(u32 address, const void* from, u32 size);
    std::string read_string(u32 address);

    // Load-locked and store-conditional: any write to the doubleword cancels a thread's reservation.
    void reserve(u32 thread, u32 address);
    bool take_reservation(u32 thread, u32 address);

    void maintain_cache(u32 address, u32 size, Maintenance maintenance);
    void maintain_whole_cache(Maintenance maintenance);
    void hand_to_host();

    // Called before the core touches a block that a DMA transfer spans.
    std::function<void(u32 address, u32 size, Access access)> on_access_near_dma;

private:
    static constexpr u32 kGranule = 64 << 10;

    struct Reservation {
        u32 thread;
        u32 address;
    };

    static void require_alignment(u32 address, u32 size) {
        if (address % size != 0) fault("misaligned access", "{} bytes at {:#010x}", size, address);
    }

    void check(u32 address, u32 size, Access access);
    void cancel_reservations(u32 address, u32 size);
    u32 find_room(u32 size, u32 alignment) const;
    u64 find_extended_room(u32 size) const;
    [[noreturn]] void fault_unmapped(u64 address, const std::string& deed) const;
    void point_granules(const Region& span, Region* to);

    std::vector<Region*> granules_;
    std::map<u64, std::unique_ptr<Region>, std::greater<>> regions_;
    Region nothing_;
    std::vector<Reservation> reservations_;
};

}  // namespace sim
