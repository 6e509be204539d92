#include "sim/units/cache.h"

#include <algorithm>

#include "sim/fault.h"

namespace sim {

CacheLines::CacheLines(u32 base, u32 size, Caching caching)
    : states_(allocate_pages(size / kLineSize)), base_(base), size_(size), caching_(caching) {
    if (caching == Caching::none) std::fill_n(states_.get(), size / kLineSize, kValid | kOwned);
}

template <class Visit>
void CacheLines::visit_touched_lines(u32 address, u32 size, Visit visit) {
    const u32 first = std::max((address - base_) / kLineSize, first_touched_);
    const u32 end = std::min((address - base_ + size + kLineSize - 1) / kLineSize, end_touched_);
    for (u32 line = first; line < end; ++line) visit(states_.get()[line], std::max(base_ + line * kLineSize, address));
}

template <class Visit>
void CacheLines::touch_lines(u32 address, u32 size, Visit visit) {
    if (caching_ == Caching::none) return;
    first_touched_ = std::min(first_touched_, (address - base_) / kLineSize);
    end_touched_ = std::max(end_touched_, (address - base_ + size + kLineSize - 1) / kLineSize);
    visit_touched_lines(address, size, visit);
}

void CacheLines::read(u32 address, u32 size) {
    touch_lines(address, size, [this](u8& state, u32 at) {
        const bool is_unknown = caching_ == Caching::shared && !is_all_invalidated_ && state == 0;
        if (is_unknown || (state & kStale)) {
            fault("read without invalidating", "the host or a bypass DMA may have written {:#010x}", at);
        }
        state |= kValid;
    });
}

void CacheLines::write(u32 address, u32 size) {
    if (caching_ == Caching::none) states_.get()[(address - base_) / kLineSize] |= kOwned;
    touch_lines(address, size, [=](u8& state, u32 at) {
        const bool fills_line = at % kLineSize == 0 && address + size - at >= kLineSize;
        if ((state & kStale) && !fills_line) {
            fault("write without invalidating", "the rest of the line at {:#010x} would be written back stale", at);
        }
        state = kValid | kOwned | kDirty;
    });
}

void CacheLines::read_bypassing(u32 address, u32 size) {
    visit_touched_lines(address, size, [](u8& state, u32 at) {
        if (state & kDirty) fault("dirty bytes not cleaned", "a bypass DMA reads {:#010x}", at);
    });
}

void CacheLines::write_bypassing(u32 address, u32 size) {
    visit_touched_lines(address, size, [](u8& state, u32 at) {
        if (state & kDirty) fault("dirty bytes not cleaned", "a bypass DMA writes beneath them at {:#010x}", at);
        if (state & kValid) state = kStale;
    });
}

void CacheLines::maintain(u32 address, u32 size, Maintenance maintenance) {
    touch_lines(address, size, [=](u8& state, u32 at) {
        if (maintenance.clean) state &= ~(kDirty | kOwned);
        if (state & kDirty) fault("dirty bytes not cleaned", "invalidating {:#010x} loses them", at);
        if (maintenance.invalidate) state = kInvalidated;
    });
}

void CacheLines::maintain_all(Maintenance maintenance) {
    is_all_invalidated_ |= maintenance.invalidate;
    if (first_touched_ >= end_touched_) return;
    maintain(base_ + first_touched_ * kLineSize, (end_touched_ - first_touched_) * kLineSize, maintenance);
}

void CacheLines::hand_to_host() {
    if (caching_ != Caching::shared) return;
    is_all_invalidated_ = false;
    visit_touched_lines(base_, size_, [](u8& state, u32 at) {
        if (state & kDirty) fault("dirty bytes not cleaned", "the host gets {:#010x} back", at);
        if (state != 0) state = (state & (kValid | kStale)) ? kStale : 0;
    });
}

}  // namespace sim
