// QuRT's threads, futexes and HVX contexts.
#include <algorithm>

#include "sim/os/system_calls.h"
#include "sim/timing/costs.h"

namespace sim {
namespace {

constexpr u32 kFailed = ~0U;
constexpr u32 kNoSuchThread = 30;
constexpr u32 kMaxThreads = 64;
constexpr u32 kHvx128ByteMode = 1;

struct ThreadAttributes {
    std::array<char, 16> name;
    u16 unused;
    u16 priority;
    u32 also_unused;
    u32 stack_size;
    u32 stack_base;
};

u64 create(Call& call) {
    ThreadAttributes attributes{};
    call.memory.read(call.word(1), &attributes, sizeof(attributes));
    const bool is_priority_valid = attributes.priority >= 1 && attributes.priority <= 255;
    if (!is_priority_valid || attributes.stack_size == 0) return kFailed;
    if (call.process.scheduler.threads().size() == kMaxThreads) return kFailed;
    call.memory.region_for(attributes.stack_base, attributes.stack_size, Access::write, "a new thread's stack");

    Thread& thread = call.process.scheduler.create();
    thread.name.assign(attributes.name.begin(), std::ranges::find(attributes.name, '\0'));
    thread.priority = attributes.priority;
    thread.cpu.clock = call.thread.cpu.clock;
    thread.cpu.r[0] = call.word(3);
    Process::start(thread, call.word(2), attributes.stack_base, attributes.stack_size);
    call.memory.store(call.word(0), thread.cpu.id);
    return 0;
}

u64 join(Call& call) {
    const Thread* other = call.process.scheduler.find(call.word(0));
    if (!other) return kNoSuchThread;
    if (!other->exit_status) return call.retry_after({Event::Kind::exit, other->cpu.id});
    if (call.word(1) != 0) call.memory.store(call.word(1), *other->exit_status);
    call.process.scheduler.remove(*other);
    return 0;
}

u64 wait_on_futex(Call& call) {
    if (call.memory.load<u32>(call.word(0)) != call.word(1)) return kFailed;
    call.thread.awaited = {Event::Kind::futex, call.word(0)};
    return 0;
}

u64 lock_hvx(Call& call) {
    if (call.word(0) != kHvx128ByteMode || call.thread.holds_hvx) return kFailed;
    const u32 taken = std::ranges::count_if(call.process.scheduler.threads(), &Thread::holds_hvx);
    if (taken == call.process.machine.chip.hvx_contexts) return call.retry_after({Event::Kind::hvx_context});
    call.thread.holds_hvx = true;
    return 0;
}

u64 unlock_hvx(Call& call) {
    if (!std::exchange(call.thread.holds_hvx, false)) return kFailed;
    call.process.scheduler.wake({Event::Kind::hvx_context}, call.thread.cpu.clock);
    return 0;
}

}  // namespace

void define_threads(SystemCalls& calls) {
    calls.add("qurt_thread_create", create);
    calls.add("qurt_thread_join", join);
    calls.add("qurt_thread_exit", [](Call& call) -> u64 {
        call.process.end(call.thread, call.word(0));
        return 0;
    });
    calls.add("qurt_thread_get_id", [](Call& call) -> u64 { return call.thread.cpu.id; });
    calls.add("qurt_thread_get_priority", [](Call& call) -> u64 {
        const Thread* thread = call.process.scheduler.find(call.word(0));
        return thread ? thread->priority : kFailed;
    });
    calls.add("qurt_sleep", [](Call& call) -> u64 {
        call.thread.cpu.clock += timing::cycles_in_ns(call.process.machine.chip, call.pair(0) * 1000);
        return 0;
    });

    calls.add("qurt_futex_wait", wait_on_futex);
    calls.add("qurt_futex_wake", [](Call& call) -> u64 {
        return call.process.scheduler.wake({Event::Kind::futex, call.word(0)}, call.thread.cpu.clock, call.word(1));
    });

    calls.add("qurt_hvx_get_units", [](Call& call) -> u64 { return call.process.machine.chip.hvx_contexts << 8; });
    calls.add("qurt_hvx_lock", lock_hvx);
    calls.add("qurt_hvx_unlock", unlock_hvx);
}

}  // namespace sim
