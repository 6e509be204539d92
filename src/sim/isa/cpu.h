// One hardware thread: its registers, and the units that all threads share.
#pragma once

#include <array>
#include <cstring>

#include "sim/chip.h"
#include "sim/timing/counters.h"
#include "sim/units/dma.h"
#include "sim/units/memory.h"

namespace sim {

inline constexpr u32 kVectorSize = 128;

template <class T>
using Vector = std::array<T, kVectorSize / sizeof(T)>;

enum GeneralRegister : u8 { kSp = 29, kFp = 30, kLr = 31 };
enum ControlRegister : u8 { kSa0, kLc0, kSa1, kLc1, kM0 = 6, kM1, kUsr, kUgp = 10, kGp, kCs0, kCs1, kFrameKey = 17 };

// Decoded instructions name a register by its byte offset in this structure.
struct alignas(kVectorSize) Registers {
    std::array<Vector<u8>, 32> v;
    std::array<Vector<u8>, 32> hidden;       // of qfloats, from v79
    std::array<Vector<u8>, 4> q;             // 0xff or 0 for each bit
    std::array<Vector<u8>, 2> gathered;      // vtmp, and which of its bytes are valid
    std::array<Vector<u8>, 32> temporaries;  // live within one packet
    std::array<u32, 32> r;
    std::array<u32, 32> c;
    std::array<u32, 4> p;
    u32 zero;
    u32 qfloat_registers;  // one bit for each vector register whose last write was a qfloat result
};

struct Machine {
    Machine(const Chip& model, Counters& totals) : chip(model), counters(totals), dma(memory, model, totals) {}

    const Chip& chip;
    Counters& counters;
    Memory memory;
    Dma dma;
};

// What tells a spin loop from work: the same pause is reached again with no store between.
struct Spin {
    u32 pause_address = 0;
    u64 packets_at_pause = 0;
    u64 rounds = 0;
    bool has_stored = false;
};

struct Cpu : Registers {
    Cpu(Machine& shared, u32 thread_id) : Registers(), machine(shared), memory(shared.memory), id(thread_id) {}

    u8* bytes_at(u16 offset) { return reinterpret_cast<u8*>(static_cast<Registers*>(this)) + offset; }

    template <class T>
    void store(u32 address, const T& value) {
        spin.has_stored = true;
        memory.store(address, value);
    }

    // Of two taken branches in a packet, the first wins.
    void jump(u32 target) {
        if (!has_jumped) pc = target;
        has_jumped = true;
    }

    Machine& machine;
    Memory& memory;
    u32 id;
    u32 pc = 0;  // while a block runs, the address after it
    u32 stack_limit = 0;
    bool has_jumped = false;
    bool has_released = false;  // since the last descriptor was issued
    u64 clock = 0;
    u64 packets = 0;
    Spin spin;
};

}  // namespace sim
