// Runs guest code in blocks: runs of packets, translated once, that end at a branch.
#pragma once

#include <functional>
#include <map>
#include <unordered_map>
#include <vector>

#include "sim/isa/disassembler.h"
#include "sim/isa/step.h"

namespace sim::isa {

// Addresses below this hold no code: the interpreter stops there, and the system gives them meaning.
inline constexpr u32 kLowestCodeAddress = 0x10000;

class Interpreter {
public:
    explicit Interpreter(Machine& machine, bool is_profiling = false);

    // Runs whole blocks until the thread's clock reaches the deadline or it leaves guest code.
    // After a fault, cpu.pc is the packet that caused it.
    void run(Cpu& cpu, u64 deadline);

    // Working packets by the address of their block, since the last call.
    std::map<u32, s64> take_profile() { return std::exchange(profile_, {}); }

    // For when code is unmapped.
    void forget_code();

private:
    struct Block {
        u32 address = 0;
        u32 end = 0;
        u32 packets = 0;
        u32 cycles = 0;
        std::vector<Op> ops;
    };

    static constexpr u32 kMaxBlockPackets = 64;
    static constexpr u32 kRecentBlocks = 1 << 14;

    const Block& block_at(u32 address);
    Block translate_block(u32 address);
    Packet fetch(u32 address);
    void profile(const Cpu& cpu, const Block& block, u64 waited);

    Machine& machine_;
    Disassembler disassembler_;
    std::unordered_map<u32, Block> blocks_;
    std::vector<const Block*> recent_;  // direct-mapped by address

    bool is_profiling_;
    std::map<u32, s64> profile_;
    std::map<u32, std::vector<const Block*>> blocks_since_pause_;  // by thread
};

}  // namespace sim::isa
