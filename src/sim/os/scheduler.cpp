#include "sim/os/scheduler.h"

#include <algorithm>

namespace sim {
namespace {

// How far a thread may run ahead of the others. Longer turns are faster to simulate, and blur waiting times.
constexpr u32 kTurnCycles = 256;
constexpr u32 kMaxRandomTurnCycles = 4096;
constexpr u64 kHopelessSpins = 1 << 20;

}  // namespace

Scheduler::Scheduler(Machine& machine, std::optional<u32> seed) : machine_(machine) {
    if (seed) random_.emplace(*seed * 2654435761U + 1);
}

Thread& Scheduler::create() {
    Thread& thread = threads_.emplace_back(machine_, next_id_++);
    fill_with_junk(thread.cpu.bytes_at(offsetof(Registers, v)), sizeof(Registers::v));
    return thread;
}

Thread* Scheduler::find(u32 id) {
    const auto found = std::ranges::find(threads_, id, [](const Thread& thread) { return thread.cpu.id; });
    return found == threads_.end() ? nullptr : &*found;
}

void Scheduler::remove(const Thread& thread) {
    threads_.remove_if([&](const Thread& other) { return &other == &thread; });
}

u32 Scheduler::wake(Event event, u64 now, u32 limit) {
    u32 woken = 0;
    for (Thread& thread : threads_) {
        if (thread.awaited != event || woken == limit) continue;
        thread.awaited.reset();
        thread.cpu.clock = std::max(thread.cpu.clock, now);
        ++woken;
    }
    return woken;
}

Scheduler::Turn Scheduler::next_turn() {
    Thread* next = nullptr;
    u64 earliest = ~u64{0};
    for (Thread& thread : threads_) {
        if (!thread.is_runnable()) continue;
        const u64 time = thread.cpu.clock + (random_ ? (*random_)() % kMaxRandomTurnCycles : 0);
        if (time >= earliest) continue;
        earliest = time;
        next = &thread;
    }
    if (!next) return {nullptr, 0};
    const u32 length = random_ ? 1 + (*random_)() % (kMaxRandomTurnCycles >> (*random_)() % 12) : kTurnCycles;
    return {next, next->cpu.clock + length};
}

bool Scheduler::is_spinning_forever() {
    return std::ranges::all_of(threads_, [&](const Thread& thread) {
        const Cpu& cpu = thread.cpu;
        return !thread.is_runnable() || (cpu.spin.rounds > kHopelessSpins && !cpu.spin.has_stored &&
                                         cpu.clock > machine_.dma.busy_until() + kHopelessSpins);
    });
}

}  // namespace sim
