#include "sim/units/dma.h"

#include <algorithm>
#include <span>

namespace sim {

Dma::Dma(Memory& memory, const Chip& chip, Counters& counters)
    : memory_(memory), chip_(chip), counters_(counters), bus_(chip) {
    memory.on_access_near_dma = [this](u32 address, u32 size, Access access) { on_core_access(address, size, access); };
}

const Dma::Transfer* Dma::last_of(u32 thread) const {
    const auto last = std::find_if(in_flight_.rbegin(), in_flight_.rend(),
                                   [=](const Transfer& transfer) { return transfer.thread == thread; });
    return last == in_flight_.rend() ? nullptr : &*last;
}

void Dma::start(u32 descriptor) {
    if (last_of(thread_)) fault("bad DMA chain", "dmstart of {:#010x} while the engine may be running", descriptor);
    enqueue_chain(descriptor);
}

void Dma::link(u32 tail, u32 descriptor) {
    if (const Transfer* last = last_of(thread_); last && last->address != tail) {
        fault("bad DMA chain", "dmlink to {:#010x}, but the chain ends at {:#010x}", tail, last->address);
    }
    if (tail % 16 != 0) fault("bad DMA descriptor", "{:#010x} is not aligned to 16 bytes", tail);
    std::memcpy(memory_.region_for(tail, 4, Access::write, "dmlink").at(tail), &descriptor, 4);
    enqueue_chain(descriptor);
}

bool Dma::poll_is_running() {
    const Transfer* last = last_of(thread_);
    if (last && last->ends_at > *clock_) return true;
    if (last) retire_through(*last);
    return false;
}

u64 Dma::wait() {
    const Transfer* last = last_of(thread_);
    if (!last) return *clock_;
    const u64 idle_at = std::max(last->ends_at, *clock_);
    retire_through(*last);
    return idle_at;
}

void Dma::require_host_memory_idle() const {
    for (const Transfer& transfer : in_flight_) {
        for (const u64 address : {transfer.source.address, transfer.destination.address}) {
            if (memory_.far_region_near(address).caching != Caching::shared) continue;
            fault("DMA still in flight", "the call returns without waiting for descriptor {:#010x}, at {:#010x}",
                  transfer.address, address);
        }
    }
}

void Dma::enqueue_chain(u32 address) {
    do {
        enqueue(Descriptor::fetch(memory_, chip_, address));
        address = in_flight_.back().next;
    } while (address != 0);
}

void Dma::enqueue(const Descriptor& descriptor) {
    check_cache(descriptor.source, Access::read, descriptor.source_bypasses_cache);
    check_cache(descriptor.destination, Access::write, descriptor.destination_bypasses_cache);
    check_against_others(descriptor);
    count_in_blocks(descriptor, +1);

    const u64 bytes = u64{descriptor.source.width} * descriptor.source.count;
    counters_.dma_bytes += bytes;
    const Transfer* previous = descriptor.is_ordered ? last_of(thread_) : nullptr;
    busy_until_ = bus_.schedule(previous ? std::max(previous->ends_at, *clock_) : *clock_, bytes);
    in_flight_.push_back({descriptor, thread_, busy_until_});
}

void Dma::check_against_others(const Descriptor& descriptor) const {
    bool is_ordered = descriptor.is_ordered;
    for (size_t i = in_flight_.size(); i-- > 0;) {
        const Transfer& other = in_flight_[i];
        if (other.address == descriptor.address) {
            fault("bad DMA chain", "descriptor {:#010x} is already in flight", descriptor.address);
        }
        if (other.thread == thread_ && is_ordered) continue;
        if (other.thread == thread_) is_ordered = other.is_ordered;
        if (descriptor.source.overlaps(other.destination) || descriptor.destination.overlaps(other.source) ||
            descriptor.destination.overlaps(other.destination)) {
            fault("DMA transfers race",
                  "descriptor {:#010x} ({:#010x} to {:#010x}) shares bytes with {:#010x} ({:#010x} to {:#010x}) of "
                  "thread {}, with no wait or order bit between them",
                  descriptor.address, descriptor.source.address, descriptor.destination.address, other.address,
                  other.source.address, other.destination.address, other.thread);
        }
    }
}

void Dma::check_cache(const Rows& rows, Access access, bool bypasses) {
    Region& region = memory_.region_for(rows.address, rows.extent(), access, "a DMA transfer");
    if (region.caching == Caching::none || region.is_extended()) return;
    const auto touch = access == Access::read ? (bypasses ? &CacheLines::read_bypassing : &CacheLines::read)
                                              : (bypasses ? &CacheLines::write_bypassing : &CacheLines::write);
    for (u32 row = 0; row < rows.count; ++row) (region.cache.*touch)(rows.start_of(row), rows.width);
}

// The counts only steer the core's accesses to the exact test, so they can ignore the gaps between rows.
void Dma::count_in_blocks(const Descriptor& descriptor, int change) {
    const auto count = [&](u64 address, u32 size) {
        const Region& region = memory_.far_region_near(address);
        const u32 first = (address - region.full_base) >> region.block_shift;
        const u32 last = (address - region.full_base + size - 1) >> region.block_shift;
        for (u16& transfers : std::span(region.transfers + first, last - first + 1)) transfers += change;
    };
    count(descriptor.address, descriptor.size);
    count(descriptor.source.address, descriptor.source.extent());
    count(descriptor.destination.address, descriptor.destination.extent());
}

void Dma::retire_through(const Transfer& last) {
    const auto end = in_flight_.begin() + (&last - in_flight_.data()) + 1;
    const auto is_retired = [thread = last.thread](const Transfer& transfer) { return transfer.thread == thread; };
    for (const Transfer& transfer : std::span(in_flight_.begin(), end)) {
        if (is_retired(transfer)) deliver(transfer);
    }
    in_flight_.erase(std::remove_if(in_flight_.begin(), end, is_retired), end);
}

void Dma::deliver(const Transfer& transfer) {
    const Region& from = memory_.far_region_near(transfer.source.address);
    const Region& to = memory_.far_region_near(transfer.destination.address);
    for (u32 row = 0; row < transfer.source.count; ++row) {
        std::memmove(to.at(transfer.destination.start_of(row)), from.at(transfer.source.start_of(row)),
                     transfer.source.width);
    }
    transfer.mark_done(memory_);
    count_in_blocks(transfer, -1);
}

void Dma::on_core_access(u32 address, u32 size, Access access) {
    const auto touches = [=](u32 start, u32 length) { return address < start + length && start < address + size; };
    const Transfer* seen_done = nullptr;
    for (const Transfer& transfer : in_flight_) {
        if (transfer.destination.overlaps(address, size)) {
            fault(access == Access::read ? "read of bytes that a DMA has yet to deliver"
                                         : "write to bytes that a DMA has yet to deliver",
                  "{} bytes at {:#010x}, descriptor {:#010x}", size, address, transfer.address);
        }
        if (access == Access::read) {
            const bool has_ended = transfer.ends_at <= *clock_;
            if (has_ended && touches(transfer.address + Descriptor::kControlOffset, 4)) seen_done = &transfer;
        } else if (transfer.source.overlaps(address, size)) {
            fault("write to bytes that a DMA has yet to take", "{} bytes at {:#010x}, descriptor {:#010x}", size,
                  address, transfer.address);
        } else if (touches(transfer.address, transfer.size)) {
            fault("write to a DMA descriptor in flight", "{} bytes at {:#010x}", size, address);
        }
    }
    if (seen_done) retire_through(*seen_done);
}

}  // namespace sim
