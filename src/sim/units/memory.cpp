#include "sim/units/memory.h"

#include <algorithm>

namespace sim {
namespace {

// Calls visit(address, bytes before it, size) for each part of the range that lies in one cache line.
template <class Visit>
void for_each_line(u32 address, u32 size, Visit visit) {
    for (u32 done = 0; done < size;) {
        const u32 part = std::min(size - done, kLineSize - (address + done) % kLineSize);
        visit(address + done, done, part);
        done += part;
    }
}

}  // namespace

void fill_with_junk(u8* bytes, size_t size) {
    for (size_t i = 0; i < size; ++i) bytes[i] = i % 2 ? 0x7f : 0xed;
}

Memory::Memory() : granules_((u64{1} << 32) / kGranule, &nothing_) {}

// From the top down, so that a guest which takes addresses to be positive fails at once.
u32 Memory::find_room(u32 size, u32 alignment) const {
    const auto base_below = [=](s64 ceiling) { return (ceiling - kGranule - size) & -s64{alignment}; };
    s64 base = base_below(kVtcmBase);
    for (const auto& [start, region] : regions_) {
        if (start >= kVtcmBase) continue;
        if (base >= s64{region->base} + region->size + kGranule) break;
        base = base_below(region->base);
    }
    return base >= kGranule ? base : 0;
}

// From the bottom up, so that the low 32 bits of an extended address are seldom a mapped address themselves.
u64 Memory::find_extended_room(u32 size) const {
    constexpr u64 kFirst = 0x1'1000'0000;
    constexpr u64 kEnd = u64{1} << 40;
    constexpr u64 kPage = 2 << 20;
    u64 base = kFirst;
    for (auto entry = regions_.rbegin(); entry != regions_.rend() && entry->first < base + size + kPage; ++entry) {
        if (entry->second->is_extended()) base = round_up(entry->first + entry->second->size + kPage, kPage);
    }
    return base + size <= kEnd ? base : 0;
}

Region& Memory::far_region_near(u64 address) const {
    if (address >> 32 == 0) return region_near(address);
    const auto below = regions_.lower_bound(address);
    const bool is_inside = below != regions_.end() && address - below->first < below->second->size;
    return is_inside ? *below->second : region_near(0);
}

void Memory::point_granules(const Region& span, Region* to) {
    if (span.is_extended()) return;
    std::fill_n(&granules_[span.base / kGranule], round_up(span.size, kGranule) / kGranule, to);
}

Region* Memory::map(Mapping mapping) {
    if (mapping.size > kVtcmBase) return nullptr;
    const u32 size = round_up(std::max(mapping.size, 1U), kLineSize);
    u64 base = mapping.address;
    if (base == 0)
        base = mapping.is_extended ? find_extended_room(size) : find_room(size, std::max(mapping.alignment, kGranule));
    if (base == 0) return nullptr;

    auto region = std::make_unique<Region>();
    region->base = base;
    region->full_base = base;
    region->size = size;
    if (!mapping.host) region->storage = allocate_pages(size);
    region->host = mapping.host ? mapping.host : region->storage.get();
    // Shared memory is large and the core seldom touches it, so coarse blocks serve it better than lines.
    region->block_shift = std::countr_zero(mapping.caching == Caching::shared ? kGranule : kLineSize);
    region->transfer_storage = allocate_pages(((size >> region->block_shift) + 1) * sizeof(u16));
    region->transfers = reinterpret_cast<u16*>(region->transfer_storage.get());
    region->cache = CacheLines(base, size, mapping.caching);
    region->read_only_size = round_up(mapping.read_only_size, kLineSize);
    region->code_size = mapping.code_size;
    region->caching = mapping.caching;
    region->name = std::move(mapping.name);
    point_granules(*region, region.get());
    return (regions_[base] = std::move(region)).get();
}

void Memory::unmap(Region& region) {
    const u32 blocks = ((region.size - 1) >> region.block_shift) + 1;
    if (std::any_of(region.transfers, region.transfers + blocks, [](u16 count) { return count != 0; })) {
        fault("DMA still in flight", "{} at {:#010x} is released", region.name, region.full_base);
    }
    region.cache.hand_to_host();
    point_granules(region, &nothing_);
    regions_.erase(u64{region.full_base});
}

void Memory::fault_unmapped(u64 address, const std::string& deed) const {
    const Region& near = far_region_near(address);
    if (near.size != 0)
        fault("unmapped access", "{}, past the end of {} at {:#010x}", deed, near.name, near.full_base + near.size);
    for (const auto& [base, region] : regions_) {
        if (address >> 32 != 0 || !region->is_extended() || !region->holds(address, 1)) continue;
        fault("32-bit access to an extended mapping", "{}, but only a type 10 DMA reaches the buffer at {:#x}", deed,
              base);
    }
    fault("unmapped access", "{}", deed);
}

Region& Memory::region_for(u64 address, u64 size, Access access, std::string_view agent) const {
    Region& region = far_region_near(address);
    if (!region.holds(address, size)) {
        const std::string_view verb = access == Access::read ? "reads" : "writes";
        fault_unmapped(address, fmt::format("{} {} {} bytes at {:#010x}", agent, verb, size, address));
    }
    if (access == Access::write && region.is_extended()) {
        fault("write to an extended mapping", "{} writes {} bytes at {:#x}", agent, size, address);
    }
    if (access == Access::write && address - region.base < region.read_only_size) {
        fault("write to read-only memory", "{} writes {} bytes at {:#010x} of {}", agent, size, address, region.name);
    }
    return region;
}

void Memory::check(u32 address, u32 size, Access access) {
    Region& region = region_for(address, size, access);
    if (region.is_near_dma(address - region.base)) on_access_near_dma(address, size, access);
    if (access == Access::read) {
        region.cache.read(address, size);
    } else {
        region.cache.write(address, size);
        cancel_reservations(address, size);
    }
}

void Memory::read(u32 address, void* to, u32 size) {
    for_each_line(address, size, [&](u32 at, u32 done, u32 part) {
        std::memcpy(static_cast<u8*>(to) + done, readable(at, part), part);
    });
}

void Memory::write(u32 address, const void* from, u32 size) {
    for_each_line(address, size, [&](u32 at, u32 done, u32 part) {
        std::memcpy(writable(at, part), static_cast<const u8*>(from) + done, part);
    });
}

std::string Memory::read_string(u32 address) {
    std::string text;
    while (const char letter = load<char>(address++)) text += letter;
    return text;
}

void Memory::reserve(u32 thread, u32 address) {
    take_reservation(thread, address);
    reservations_.push_back({thread, address});
    Region& region = region_near(address);
    region.cache.watch_writes(address - region.base);
}

bool Memory::take_reservation(u32 thread, u32 address) {
    const auto held = std::ranges::find(reservations_, thread, &Reservation::thread);
    if (held == reservations_.end()) return false;
    const bool matches = held->address == address;
    reservations_.erase(held);
    return matches;
}

void Memory::cancel_reservations(u32 address, u32 size) {
    std::erase_if(reservations_, [=](Reservation held) {
        return held.address / 8 >= address / 8 && held.address / 8 <= (address + size - 1) / 8;
    });
    Region& region = region_near(address);
    for (const Reservation held : reservations_) {
        if (held.address / kLineSize == address / kLineSize) region.cache.watch_writes(address - region.base);
    }
}

void Memory::maintain_cache(u32 address, u32 size, Maintenance maintenance) {
    if (size == 0) return;
    region_for(address, size, Access::read, "cache maintenance").cache.maintain(address, size, maintenance);
}

void Memory::maintain_whole_cache(Maintenance maintenance) {
    for (const auto& [base, region] : regions_) region->cache.maintain_all(maintenance);
}

void Memory::hand_to_host() {
    for (const auto& [base, region] : regions_) region->cache.hand_to_host();
}

}  // namespace sim
