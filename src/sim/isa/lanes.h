// Arithmetic on lanes, for HVX vectors and for the small vectors in general registers.
#pragma once

#include <algorithm>
#include <limits>
#include <string>
#include <tuple>

#include "sim/isa/step.h"

namespace sim::isa {

template <size_t bytes>
using Unsigned = std::tuple_element_t<std::countr_zero(bytes), std::tuple<u8, u16, u32, u64>>;

template <class T>
inline constexpr int kBits = 8 * sizeof(T);

// Holds any sum or difference of two Ts.
template <class T>
using Wide = std::make_signed_t<Unsigned<2 * sizeof(T)>>;

// The lane that holds two Ts, an even and an odd one.
template <class T>
using Double = Unsigned<2 * sizeof(T)>;

template <class T, class From>
constexpr T saturate(From value) {
    return static_cast<T>(std::clamp<From>(value, std::numeric_limits<T>::min(), std::numeric_limits<T>::max()));
}

template <class T>
constexpr T even(Double<T> lane) {
    return static_cast<T>(lane);
}

template <class T>
constexpr T odd(Double<T> lane) {
    return static_cast<T>(lane >> kBits<T>);
}

template <class T>
constexpr Double<T> join(auto even_part, auto odd_part) {
    using Part = std::make_unsigned_t<T>;
    return Double<T>{static_cast<Part>(odd_part)} << kBits<T> | static_cast<Part>(even_part);
}

template <int bits>
constexpr s32 sign_extend(u32 value) {
    return static_cast<s32>(value << (32 - bits)) >> (32 - bits);
}

// Copies of the sign bit at the top, itself included.
template <class T>
constexpr int leading_sign_bits(T value) {
    return std::countl_zero(static_cast<std::make_unsigned_t<T>>(value < 0 ? ~value : value));
}

// A 32-bit lane, with the manual's names for its parts.
struct Word {
    u32 bits;

    constexpr s32 b(int i) const { return static_cast<s8>(bits >> 8 * i); }
    constexpr s32 ub(int i) const { return static_cast<u8>(bits >> 8 * i); }
    constexpr s32 h(int i) const { return static_cast<s16>(bits >> 16 * i); }
    constexpr u32 uh(int i) const { return static_cast<u16>(bits >> 16 * i); }
};

// A general register, of which every lane sees the whole.
struct Rt : Word {};

// Replaces '%' with the manual's suffix for T: b, h, w, ub, uh or uw.
std::string with_suffix(std::string_view names, bool is_signed, size_t size);

template <class T>
std::string typed(std::string_view names) {
    return with_suffix(names, std::is_signed_v<T>, sizeof(T));
}

namespace detail {

template <size_t bytes, class T>
using Spread = std::conditional_t<std::is_same_v<T, Rt>, Rt, std::array<T, bytes / sizeof(T)>>;

constexpr Rt lane(Rt scalar, size_t) { return scalar; }

template <class T, size_t count>
constexpr T lane(const std::array<T, count>& lanes, size_t i) {
    return lanes[i];
}

template <size_t bytes, class F, class R, class Indices, class... In>
struct Lanewise;

template <size_t bytes, class F, class R, size_t... I, class... In>
struct Lanewise<bytes, F, R, std::index_sequence<I...>, In...> {
    using Lane = Unsigned<sizeof(std::tuple_element_t<0, std::tuple<In...>>)>;
    static constexpr size_t kResults = std::is_scalar_v<R> ? 1 : 2;

    // A result may share its register with an input, but a lane is written only after it has been read.
    [[gnu::flatten]] static void apply(Lane* first, Lane* second, const Spread<bytes, In>&... inputs) {
#pragma clang loop vectorize(assume_safety)
        for (size_t i = 0; i < bytes / sizeof(Lane); ++i) {
            const R result = F{}(lane(inputs, i)...);
            if constexpr (kResults == 1) {
                first[i] = std::is_same_v<R, bool> ? -Lane(result) : Lane(result);
            } else {
                first[i] = Lane(result.first);
                second[i] = Lane(result.second);
            }
        }
    }

    [[gnu::flatten]] static const Op* run(Cpu& cpu, const Op* op) {
        const auto result = [&](size_t index) { return reinterpret_cast<Lane*>(cpu.bytes_at(op->offsets[index])); };
        apply(result(0), result(1), read<Spread<bytes, In>>(cpu, *op, kResults + I)...);
        return op + 1;
    }

    static constexpr Step kStep = [] {
        Step step = {
            .run = run, .result_count = kResults, .operand_count = kResults + sizeof...(In), .sizes = {bytes, bytes}};
        ((step.sizes[kResults + I] = sizeof(Spread<bytes, In>)), ...);
        return step;
    }();
};

template <size_t bytes, class F, class R, class... In>
Lanewise<bytes, F, R, std::index_sequence_for<In...>, In...> spread(R (F::*)(In...) const);

}  // namespace detail

// Makes a step that applies a lambda to each lane. Its first parameter gives the lane's width, to which results
// are truncated; bool fills the lane with ones, and a std::pair goes to the low and the high register.
template <size_t bytes = kVectorSize, class F>
constexpr const Step& lanewise(F) {
    return decltype(detail::spread<bytes>(&F::operator()))::kStep;
}

// Lane functions that scalar and HVX instructions share.
template <class T>
struct Lane {
    using U = std::make_unsigned_t<T>;

    static constexpr auto kAdd = [](U u, U v) { return u + v; };
    static constexpr auto kSubtract = [](U u, U v) { return u - v; };
    static constexpr auto kAddSaturating = [](T u, T v) { return saturate<T>(Wide<T>{u} + v); };
    static constexpr auto kSubtractSaturating = [](T u, T v) { return saturate<T>(Wide<T>{u} - v); };
    static constexpr auto kAverage = [](T u, T v) { return (Wide<T>{u} + v) >> 1; };
    static constexpr auto kAverageRounding = [](T u, T v) { return (Wide<T>{u} + v + 1) >> 1; };
    static constexpr auto kHalfDifference = [](T u, T v) { return (Wide<T>{u} - v) >> 1; };
    static constexpr auto kAbsoluteDifference = [](T u, T v) { return U(std::max(u, v)) - U(std::min(u, v)); };
    static constexpr auto kAbsolute = [](T u) { return u < 0 ? U(-U(u)) : U(u); };
    static constexpr auto kAbsoluteSaturating = [](T u) { return saturate<T>(u < 0 ? -Wide<T>{u} : u); };
    static constexpr auto kMaximum = [](T u, T v) { return std::max(u, v); };
    static constexpr auto kMinimum = [](T u, T v) { return std::min(u, v); };
};

}  // namespace sim::isa
