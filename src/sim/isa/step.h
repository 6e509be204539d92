// The language in which instructions are defined.
//
// A step is a C++ function of operand values, with a list that says where each operand comes from:
// results first, then inputs. An instruction is a few steps. Like the instructions of a packet, they all
// read the registers as they were before the packet, unless an operand is marked as new.
#pragma once

#include <array>
#include <type_traits>
#include <utility>

#include "sim/isa/cpu.h"

namespace sim::isa {

inline constexpr size_t kMaxOperands = 8;

// A step bound to its operands, ready to run. A word operand is its register OR its immediate, of which one is zero.
struct Op {
    using Handler = const Op* (*)(Cpu & cpu, const Op* op);  // returns the next op

    Handler run;
    u32 packet_address;
    std::array<u16, kMaxOperands> offsets;
    std::array<u32, kMaxOperands> immediates;
};

struct Arg {
    enum class Kind : u8 { operand, hidden, circular_start, fixed, constant, temporary, this_packet, next_packet };

    // The instruction's operands count from 0 in LLVM's order. A vector pair counts as two, the low register first.
    constexpr Arg(int index = 0) : value(index) {}
    constexpr Arg(Kind source, u32 number, u8 left_shift = 0) : kind(source), shift(left_shift), value(number) {}

    Kind kind = Kind::operand;
    bool is_new = false;
    u8 shift = 0;
    u32 value;
};

constexpr Arg imm(s32 value) { return {Arg::Kind::constant, static_cast<u32>(value)}; }
constexpr Arg shifted(int index, int shift) { return {Arg::Kind::operand, static_cast<u32>(index), u8(shift)}; }
constexpr Arg temp(u32 number = 0) { return {Arg::Kind::temporary, number}; }
constexpr Arg general(u32 number) { return {Arg::Kind::fixed, u32(offsetof(Registers, r) + 4 * number)}; }
constexpr Arg control(u32 number) { return {Arg::Kind::fixed, u32(offsetof(Registers, c) + 4 * number)}; }
constexpr Arg predicate(u32 number) { return {Arg::Kind::fixed, u32(offsetof(Registers, p) + 4 * number)}; }
constexpr Arg gathered(u32 part) { return {Arg::Kind::fixed, u32(offsetof(Registers, gathered) + kVectorSize * part)}; }
// The hidden qfloat bits of a vector operand.
constexpr Arg hidden(int index) { return {Arg::Kind::hidden, static_cast<u32>(index)}; }
// The CS register that belongs to a modifier operand.
constexpr Arg circular_start(int index) { return {Arg::Kind::circular_start, static_cast<u32>(index)}; }
inline constexpr Arg kThisPacket{Arg::Kind::this_packet, 0};
inline constexpr Arg kNextPacket{Arg::Kind::next_packet, 0};

constexpr Arg dot_new(Arg arg) {
    arg.is_new = true;
    return arg;
}

// Steps with the same effect keep their order within a packet. A control effect also ends the block.
enum class Effect : u8 { none, memory, control };

// Whether the rest of the packet sees a vector result at once (.cur), and whether only it does (.tmp).
enum class Forwarding : u8 { none, current, temporary };

struct Step {
    Op::Handler run;
    Effect effect = Effect::none;
    Forwarding forwarding = Forwarding::none;
    u8 result_count = 0;
    u8 operand_count = 0;
    std::array<u8, kMaxOperands> sizes{};
    std::array<Arg, kMaxOperands> args = {0, 1, 2, 3, 4, 5, 6, 7};

    // The same function on other operands.
    template <class... Args>
    Step operator()(Args... operands) const {
        return with_args({Arg(operands)...});
    }

    Step with_args(std::initializer_list<Arg> operands) const;
    Step forwarded(Forwarding how) const;
};

namespace detail {

template <class T>
inline constexpr u8 kOperandSize = sizeof(T) < 4 ? 4 : sizeof(T);

// A narrow type takes the low bits of its register, and bool the lowest.
template <class T>
[[gnu::always_inline]] inline decltype(auto) read(Cpu& cpu, const Op& op, size_t index) {
    const u8* bytes = cpu.bytes_at(op.offsets[index]);
    if constexpr (sizeof(T) > 4) {
        return *reinterpret_cast<const T*>(bytes);
    } else {
        const u32 word = *reinterpret_cast<const u32*>(bytes) | op.immediates[index];
        if constexpr (std::is_same_v<T, bool>) {
            return (word & 1) != 0;
        } else if constexpr (sizeof(T) == 4) {
            return std::bit_cast<T>(word);
        } else {
            return static_cast<T>(word);
        }
    }
}

// A narrow type is extended to fill its register, and bool fills a predicate.
template <class T>
[[gnu::always_inline]] inline void write(Cpu& cpu, const Op& op, size_t index, const T& value) {
    if constexpr (std::is_same_v<T, bool>) {
        write(cpu, op, index, value ? 0xff : 0);
    } else if constexpr (sizeof(T) < 4) {
        write(cpu, op, index, +value);
    } else {
        std::memcpy(cpu.bytes_at(op.offsets[index]), &value, sizeof(T));
    }
}

template <class... T>
struct Types {};

template <class R>
struct Results : std::type_identity<Types<R>> {};
template <>
struct Results<void> : std::type_identity<Types<>> {};
template <class A, class B>
struct Results<std::pair<A, B>> : std::type_identity<Types<A, B>> {};

template <class F, class Outputs, class Inputs, class Indices>
struct Binding;

template <class F, class... Out, class... In, size_t... I>
struct Binding<F, Types<Out...>, Types<In...>, std::index_sequence<I...>> {
    static constexpr size_t kResults = sizeof...(Out);

    [[gnu::always_inline]] static auto call(Cpu& cpu, [[maybe_unused]] const Op& op) {
        if constexpr (std::is_invocable_v<F, In...>) {
            return F{}(read<In>(cpu, op, kResults + I)...);
        } else {
            return F{}(cpu, read<In>(cpu, op, kResults + I)...);
        }
    }

    [[gnu::flatten]] static const Op* run(Cpu& cpu, const Op* op) {
        if constexpr (kResults == 0) {
            call(cpu, *op);
        } else if constexpr (kResults == 1) {
            write(cpu, *op, 0, call(cpu, *op));
        } else {
            const auto results = call(cpu, *op);
            write(cpu, *op, 0, results.first);
            write(cpu, *op, 1, results.second);
        }
        return op + 1;
    }

    static constexpr Step kStep = {.run = run,
                                   .result_count = kResults,
                                   .operand_count = kResults + sizeof...(In),
                                   .sizes = {kOperandSize<Out>..., kOperandSize<In>...}};
};

template <class F, class R, class... In>
using BindingOf =
    Binding<F, typename Results<R>::type, Types<std::remove_cvref_t<In>...>, std::index_sequence_for<In...>>;

template <class F, class R, class... In>
BindingOf<F, R, In...> binding_of(R (F::*)(In...) const);
template <class F, class R, class... In>
BindingOf<F, R, In...> binding_of(R (F::*)(Cpu&, In...) const);

template <class F, Effect effect>
inline constexpr Step kStepOf = [] {
    Step step = decltype(binding_of(&F::operator()))::kStep;
    step.effect = effect;
    return step;
}();

}  // namespace detail

// Makes a step of a lambda without captures. It may take the Cpu first, and may return a pair of results.
template <class F>
constexpr const Step& compute(F) {
    return detail::kStepOf<F, Effect::none>;
}

template <class F>
constexpr const Step& access(F) {
    return detail::kStepOf<F, Effect::memory>;
}

template <class F>
constexpr const Step& steer(F) {
    return detail::kStepOf<F, Effect::control>;
}

}  // namespace sim::isa
