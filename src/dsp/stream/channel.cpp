#include "dsp/stream/channel.h"

#include <algorithm>

#include "dsp/hw/spin.h"

namespace basalt::stream {

void Channel::transfer(Region& region, bool to_vtcm) {
    const auto issue_at = [&](uint32_t ddr_offset, uint32_t vtcm_offset,
                              Region::Dimension rows) __attribute__((always_inline)) {
        const auto ddr = static_cast<uint64_t>(region.ddr_ + ddr_offset);
        const auto vtcm = reinterpret_cast<uintptr_t>(region.vtcm_ + vtcm_offset);
        issue(to_vtcm ? hw::DmaRectangle{ddr, vtcm, region.run_, rows.extent, rows.ddr_stride, rows.vtcm_stride}
                      : hw::DmaRectangle{vtcm, ddr, region.run_, rows.extent, rows.vtcm_stride, rows.ddr_stride});
    };
    if (region.rank_ == 0) return issue_at(0, 0, {1, 0, 0});

    const Region::Dimension rows = region.take_rows();
    // The dimensions that no descriptor can express count like an odometer.
    wire::Dims<wire::kMaxRank> position{};
    uint32_t ddr_offset = 0;
    uint32_t vtcm_offset = 0;
    for (;;) {
        for (uint32_t first = 0; first < rows.extent; first += hw::kMaxDmaRows) {
            issue_at(ddr_offset + first * rows.ddr_stride, vtcm_offset + first * rows.vtcm_stride,
                     {std::min(rows.extent - first, hw::kMaxDmaRows), rows.ddr_stride, rows.vtcm_stride});
        }
        for (uint32_t i = 0;; ++i) {
            if (i == region.rank_) return;
            const Region::Dimension& d = region.dimensions_[i];
            ddr_offset += d.ddr_stride;
            vtcm_offset += d.vtcm_stride;
            if (++position[i] < d.extent) break;
            position[i] = 0;
            ddr_offset -= d.extent * d.ddr_stride;
            vtcm_offset -= d.extent * d.vtcm_stride;
        }
    }
}

[[gnu::always_inline]] inline void Channel::issue(const hw::DmaRectangle& rectangle) {
    // A descriptor is free once its successor is done, for only then has the engine surely read its link.
    if (issued_ - completed_ == kRingSize - 1) wait(Ticket{issued_ - kRingSize / 2});
    if (failed_) return;

    hw::Descriptor& tail = descriptor(issued_);
    hw::Descriptor& next = descriptor(++issued_);
    next.describe(rectangle, fenced_);
    fenced_ = false;
    tail.link(next);
}

void Channel::wait(Ticket ticket) {
    const auto number = static_cast<uint32_t>(ticket);
    if (failed_ || static_cast<int32_t>(number - completed_) <= 0) return;

    if (number == issued_) {
        failed_ = hw::wait_for_dma() == hw::DmaState::kFailed;
    } else {
        // A faulting descriptor is never marked done, so the engine's state is polled too.
        const hw::Descriptor& last = descriptor(number);
        hw::spin_until<255>([&] { return last.done() || hw::poll_dma() == hw::DmaState::kFailed; });
        failed_ = !last.done();
    }
    completed_ = number;
}

}  // namespace basalt::stream
