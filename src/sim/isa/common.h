// Steps that more than one family is built from.
#pragma once

#include "sim/isa/lanes.h"

namespace sim::isa {

// A negative amount, in seven bits, shifts the other way. A signed type shifts right arithmetically.
template <class T>
constexpr T shift_left(T value, s32 amount) {
    if (amount >= kBits<T>) return 0;
    if (amount <= -kBits<T>) return value >> (kBits<T> - 1) >> 1;
    return amount >= 0 ? static_cast<T>(static_cast<std::make_unsigned_t<T>>(value) << amount) : value >> -amount;
}

inline constexpr Step kMove = compute([](u32 s) { return s; });
inline constexpr Step kMovePair = compute([](u64 s) { return s; });
inline constexpr Step kAdd = compute([](u32 s, u32 t) { return s + t; });
inline constexpr Step kSubtract = compute([](u32 s, u32 t) { return s - t; });
inline constexpr Step kAnd = compute([](u32 s, u32 t) { return s & t; });
inline constexpr Step kAndNot = compute([](u32 s, u32 t) { return s & ~t; });
inline constexpr Step kOr = compute([](u32 s, u32 t) { return s | t; });
inline constexpr Step kXor = compute([](u32 s, u32 t) { return s ^ t; });
inline constexpr Step kShiftLeft = compute([](u32 s, u32 amount) { return s << amount; });
inline constexpr Step kSignExtendByte = compute([](s8 s) { return s; });
inline constexpr Step kSignExtendHalf = compute([](s16 s) { return s; });
inline constexpr Step kCombine = compute([](u32 high, u32 low) { return join<u32>(low, high); });

inline constexpr Step kAddPair = compute([](u64 s, u64 t) { return s + t; });
inline constexpr Step kSubtractPair = compute([](u64 s, u64 t) { return s - t; });
inline constexpr Step kAndPair = compute([](u64 s, u64 t) { return s & t; });
inline constexpr Step kOrPair = compute([](u64 s, u64 t) { return s | t; });
inline constexpr Step kXorPair = compute([](u64 s, u64 t) { return s ^ t; });

template <class T>
inline constexpr Step kEqual = compute([](T s, T t) { return s == t; });
template <class T>
inline constexpr Step kGreater = compute([](T s, T t) { return s > t; });

template <class T>
inline constexpr Step kLoad = access([](Cpu& cpu, u32 base, u32 offset) {
    const T value = cpu.memory.load<T>(base + offset);
    if (base + offset >= kVtcmBase) ++cpu.machine.counters.vtcm_scalar_loads;
    return value;
});
template <class T>
inline constexpr Step kStore = access([](Cpu& cpu, u32 base, u32 offset, T value) { cpu.store(base + offset, value); });

inline constexpr Step kJump = steer([](Cpu& cpu, u32 target) { cpu.jump(target); });

// A frame starts with the caller's FP and LR, the latter scrambled by the frame key.
// Gives the new SP and FP, from the old SP, the frame's size, and LR:FP.
inline constexpr Step kPushFrame = access([](Cpu& cpu, u32 sp, u32 size, u64 link) {
    cpu.store(sp - 8, link ^ u64{cpu.c[kFrameKey]} << 32);
    return std::pair(sp - 8 - size, sp - 8);
});
// Gives LR:FP and the new SP, from the old FP.
inline constexpr Step kPopFrame =
    access([](Cpu& cpu, u32 fp) { return std::pair(cpu.memory.load<u64>(fp) ^ u64{cpu.c[kFrameKey]} << 32, fp + 8); });
inline constexpr Step kJumpToLink = steer([](Cpu& cpu, u64 link) { cpu.jump(link >> 32); });

// USR counts down the rounds of a software-pipelined loop until P3 becomes true.
inline constexpr u32 kPipelineRound = 1 << 8;
inline constexpr u32 kPipelineRounds = 3 << 8;

// These run after the rest of their packet.
inline constexpr Step kEndLoop0 = steer([](Cpu& cpu) {
    if (const u32 rounds = cpu.c[kUsr] & kPipelineRounds) {
        if (rounds == kPipelineRound) cpu.p[3] = 0xff;
        cpu.c[kUsr] -= kPipelineRound;
    }
    if (cpu.c[kLc0] <= 1) return;
    --cpu.c[kLc0];
    cpu.jump(cpu.c[kSa0]);
});
inline constexpr Step kEndLoop1 = steer([](Cpu& cpu) {
    if (cpu.has_jumped || cpu.c[kLc1] <= 1) return;
    --cpu.c[kLc1];
    cpu.jump(cpu.c[kSa1]);
});

inline constexpr Step kMoveVector = compute([](const Vector<u8>& u) { return u; });

}  // namespace sim::isa
