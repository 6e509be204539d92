// The DSP process behind one session: its libraries, threads and memory.
#pragma once

#include <list>
#include <map>
#include <span>

#include "sim/isa/interpreter.h"
#include "sim/os/library.h"
#include "sim/os/scheduler.h"

namespace sim {

struct ProcessOptions {
    u32 stack_size = 16 << 10;
    u32 priority = 192;
    std::optional<u32> seed;
    bool is_profiling = false;
};

struct LoadedLibrary {
    Library library;
    Region* region;
};

// Memory that the host has mapped into the session.
struct SharedBuffer {
    std::span<u8> bytes;
    bool is_extended;
};

using SharedBuffers = std::map<int, SharedBuffer>;  // by file descriptor

// What the system calls have handed out.
struct Resources {
    struct VtcmGrant {
        u32 context;
        Region* region;
    };

    std::map<u32, Region*> allocations;  // by the guest's pointer
    std::map<int, Region*> mappings;     // by file descriptor
    std::vector<VtcmGrant> vtcm;
    u32 contexts_granted = 0;
};

// After a Fault leaves any of its methods, a process is fit only to be inspected and destroyed.
class Process {
public:
    Process(const Chip& chip, Counters& counters, const SharedBuffers& buffers, const ProcessOptions& options);

    // Throws LoadError.
    const LoadedLibrary& load(Library library);
    void unload(const LoadedLibrary& loaded);
    const LoadedLibrary* library_at(u32 address) const;

    // Runs a function on the RPC thread until it returns, and the other threads beside it.
    u32 call(u32 function, std::span<const u32> arguments);

    // Makes the thread call `function`, and end when that returns.
    static void start(Thread& thread, u32 function, u32 stack_base, u32 stack_size);
    void end(Thread& thread, u32 status);

    // The thread that caused a fault; null if the host did.
    const Thread* running_thread() const { return running_; }

    Machine machine;
    isa::Interpreter interpreter;
    Scheduler scheduler;
    const SharedBuffers& shared_buffers;
    Resources resources;

private:
    void take_turn(Scheduler::Turn turn);
    void leave_guest_code(Thread& thread);
    [[noreturn]] void fault_deadlock();

    std::list<LoadedLibrary> libraries_;
    Thread& rpc_thread_;
    const Region& rpc_stack_;
    Thread* running_ = nullptr;
};

}  // namespace sim
