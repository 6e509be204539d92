#include "sim/os/process.h"

#include <algorithm>

#include "sim/os/system_calls.h"

namespace sim {
namespace {

// Where a thread's first function returns to. The system calls follow it.
constexpr u32 kExitAddress = 0x8000;
constexpr u32 kFirstSystemCall = kExitAddress + 4;
constexpr u32 kSystemCallCycles = 20;

// After a call, the other threads get this long to go back to sleep.
constexpr u64 kSettlingCycles = 20'000;

constexpr Event kHostCall{Event::Kind::host_call};

const Region& map_stack(Memory& memory, u32 size) {
    const Region* stack = memory.map({.name = "the RPC thread's stack", .size = size});
    if (!stack) throw std::bad_alloc();
    fill_with_junk(stack->host, stack->size);
    return *stack;
}

std::string describe_wait(const Thread& thread) {
    if (!thread.awaited) return fmt::format("spins at {:#010x}", thread.cpu.spin.pause_address);
    switch (thread.awaited->kind) {
    case Event::Kind::futex: return fmt::format("waits on the futex at {:#010x}", thread.awaited->key);
    case Event::Kind::exit: return fmt::format("joins thread {}", thread.awaited->key);
    default: return "waits for an HVX context";
    }
}

}  // namespace

Process::Process(const Chip& chip, Counters& counters, const SharedBuffers& buffers, const ProcessOptions& options)
    : machine(chip, counters),
      interpreter(machine, options.is_profiling),
      scheduler(machine, options.seed),
      shared_buffers(buffers),
      rpc_thread_(scheduler.create()),
      rpc_stack_(map_stack(machine.memory, options.stack_size)) {
    rpc_thread_.name = "rpc";
    rpc_thread_.priority = options.priority;
}

const LoadedLibrary& Process::load(Library library) {
    Region* region = machine.memory.map({.name = "the library",
                                         .size = static_cast<u32>(library.image.size()),
                                         .read_only_size = library.data_start,
                                         .code_size = library.code_size});
    if (!region) throw LoadError("the session's address space is full");
    try {
        const auto resolve = [&](std::string_view name) -> std::optional<u32> {
            const std::optional<u32> number = SystemCalls::instance().find(name, machine.chip);
            return number ? std::optional(kFirstSystemCall + 4 * *number) : std::nullopt;
        };
        std::ranges::copy(library.relocated(region->base, resolve), region->host);
    } catch (const LoadError&) {
        machine.memory.unmap(*region);
        throw;
    }
    return libraries_.emplace_back(LoadedLibrary{std::move(library), region});
}

void Process::unload(const LoadedLibrary& loaded) {
    machine.memory.unmap(*loaded.region);
    interpreter.forget_code();
    libraries_.remove_if([&](const LoadedLibrary& other) { return &other == &loaded; });
}

const LoadedLibrary* Process::library_at(u32 address) const {
    const auto found = std::ranges::find(libraries_, &machine.memory.region_near(address), &LoadedLibrary::region);
    return found == libraries_.end() ? nullptr : &*found;
}

void Process::start(Thread& thread, u32 function, u32 stack_base, u32 stack_size) {
    Cpu& cpu = thread.cpu;
    cpu.pc = function;
    cpu.r[kSp] = (stack_base + stack_size) & ~7U;
    cpu.r[kFp] = 0;
    cpu.r[kLr] = kExitAddress;
    cpu.stack_limit = stack_base;
}

void Process::end(Thread& thread, u32 status) {
    if (&thread == &rpc_thread_) fault("bad system call", "the RPC thread exits");
    thread.exit_status = status;
    scheduler.wake({Event::Kind::exit, thread.cpu.id}, thread.cpu.clock);
    if (std::exchange(thread.holds_hvx, false)) scheduler.wake({Event::Kind::hvx_context}, thread.cpu.clock);
}

u32 Process::call(u32 function, std::span<const u32> arguments) {
    Cpu& cpu = rpc_thread_.cpu;
    for (Thread& thread : scheduler.threads()) {
        cpu.clock = std::max(cpu.clock, thread.cpu.clock);
        // A spin that spanned two calls would take packets back from the first one's count.
        thread.cpu.spin = {};
    }
    const u64 started_at = cpu.clock;
    start(rpc_thread_, function, rpc_stack_.base, rpc_stack_.size);
    std::ranges::copy(arguments, cpu.r.begin());
    rpc_thread_.awaited.reset();

    while (rpc_thread_.awaited != kHostCall) {
        const Scheduler::Turn turn = scheduler.next_turn();
        if (!turn.thread || (turn.thread->cpu.spin.rounds != 0 && scheduler.is_spinning_forever())) fault_deadlock();
        take_turn(turn);
    }
    machine.counters.cycles += cpu.clock - started_at;
    machine.dma.require_host_memory_idle();
    machine.memory.hand_to_host();

    for (Scheduler::Turn turn = scheduler.next_turn(); turn.thread && turn.deadline < cpu.clock + kSettlingCycles;
         turn = scheduler.next_turn()) {
        take_turn(turn);
    }
    running_ = nullptr;
    return cpu.r[0];
}

void Process::take_turn(Scheduler::Turn turn) {
    running_ = turn.thread;
    interpreter.run(running_->cpu, turn.deadline);
    if (running_->cpu.pc < isa::kLowestCodeAddress) leave_guest_code(*running_);
}

void Process::leave_guest_code(Thread& thread) {
    Cpu& cpu = thread.cpu;
    if (cpu.pc == kExitAddress) {
        if (&thread != &rpc_thread_) return end(thread, 0);
        thread.awaited = kHostCall;
        return;
    }
    const SystemCalls::Handler handler = SystemCalls::instance().handler((cpu.pc - kFirstSystemCall) / 4);
    if (!handler) fault("jump outside code", "to {:#010x}", cpu.pc);

    cpu.clock += kSystemCallCycles;
    Call system_call{*this, thread, machine.memory};
    const u64 result = handler(system_call);
    if (system_call.must_repeat) return;
    cpu.r[0] = result;
    cpu.r[1] = result >> 32;
    cpu.pc = cpu.r[kLr];
}

void Process::fault_deadlock() {
    std::string waits;
    running_ = &rpc_thread_;
    for (Thread& thread : scheduler.threads()) {
        if (thread.exit_status) continue;
        if (thread.is_runnable()) running_ = &thread;
        waits += fmt::format("{}thread {} {}", waits.empty() ? "" : "; ", thread.cpu.id, describe_wait(thread));
    }
    fault("deadlock", "{}", waits);
}

}  // namespace sim
