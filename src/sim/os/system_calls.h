// The functions that a library can import from the DSP's system. They run on the host and count no packets.
#pragma once

#include <string>
#include <vector>

#include "sim/os/process.h"

namespace sim {

struct Call {
    static constexpr u32 kRegisterArguments = 6;

    Process& process;
    Thread& thread;
    Memory& memory;
    bool must_repeat = false;

    // Arguments count in words; a 64-bit one starts at an even word.
    u32 word(u32 index) const {
        const Cpu& cpu = thread.cpu;
        return index < kRegisterArguments ? cpu.r[index]
                                          : memory.load<u32>(cpu.r[kSp] + 4 * (index - kRegisterArguments));
    }
    u64 pair(u32 index) const { return u64{word(index + 1)} << 32 | word(index); }

    // Sleeps, then makes the same call again.
    u64 retry_after(Event event) {
        thread.awaited = event;
        must_repeat = true;
        return 0;
    }
};

class SystemCalls {
public:
    using Handler = u64 (*)(Call& call);

    static const SystemCalls& instance();

    void add(std::string_view name, Handler handler, u32 first_architecture = 0);
    std::optional<u32> find(std::string_view name, const Chip& chip) const;
    // Null for a number that find() never gave.
    Handler handler(u32 number) const { return number < entries_.size() ? entries_[number].handler : nullptr; }

private:
    struct Entry {
        std::string name;
        Handler handler;
        u32 first_architecture;
    };

    std::vector<Entry> entries_;
};

void define_c_library(SystemCalls& calls);
void define_logging(SystemCalls& calls);
void define_resources(SystemCalls& calls);
void define_threads(SystemCalls& calls);

}  // namespace sim
