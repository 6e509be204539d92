// Guest threads. They share the host thread that calls in, and the one furthest behind in virtual time runs next.
#pragma once

#include <list>
#include <optional>
#include <random>
#include <string>

#include "sim/isa/cpu.h"

namespace sim {

// What a thread sleeps on: a futex's address, another thread's end, or a free HVX context.
struct Event {
    enum class Kind { futex, exit, hvx_context, host_call };

    Kind kind;
    u32 key = 0;

    bool operator==(const Event&) const = default;
};

struct Thread {
    Thread(Machine& machine, u32 id) : cpu(machine, id) {}

    Cpu cpu;
    std::string name;
    u32 priority = 0;
    std::optional<Event> awaited;
    std::optional<u32> exit_status;
    bool holds_hvx = false;

    bool is_runnable() const { return !awaited && !exit_status; }
};

class Scheduler {
public:
    struct Turn {
        Thread* thread;
        u64 deadline;
    };

    // A seed varies the order of threads and the length of their turns.
    Scheduler(Machine& machine, std::optional<u32> seed);

    Thread& create();
    Thread* find(u32 id);
    void remove(const Thread& thread);
    std::list<Thread>& threads() { return threads_; }

    // Returns how many threads woke. None resumes earlier than `now`.
    u32 wake(Event event, u64 now, u32 limit = ~0U);

    // Null if every thread sleeps.
    Turn next_turn();

    // True if every thread that could run has long spun on memory that nothing is left to change.
    bool is_spinning_forever();

private:
    Machine& machine_;
    std::list<Thread> threads_;
    u32 next_id_ = 1;
    std::optional<std::minstd_rand> random_;
};

}  // namespace sim
