// Steps that more than one HVX family is built from. A Q register is a vector too, with 0xff or 0 in each byte.
#pragma once

#include "sim/isa/common.h"
#include "sim/isa/table.h"

namespace sim::isa {

template <class T>
inline constexpr Step kVectorAdd = lanewise(Lane<std::make_unsigned_t<T>>::kAdd);
template <class T>
inline constexpr Step kVectorSubtract = lanewise(Lane<std::make_unsigned_t<T>>::kSubtract);

inline constexpr Step kVectorAnd = lanewise([](u32 u, u32 v) { return u & v; });
inline constexpr Step kVectorOr = lanewise([](u32 u, u32 v) { return u | v; });
inline constexpr Step kVectorXor = lanewise([](u32 u, u32 v) { return u ^ v; });
inline constexpr Step kVectorNot = lanewise([](u32 u) { return ~u; });
inline constexpr Step kVectorSelect = lanewise([](u32 q, u32 u, u32 v) { return (u & q) | (v & ~q); });

template <class T>
inline constexpr Step kSplat = compute([](T t) {
    Vector<T> result;
    result.fill(t);
    return result;
});

// From v81, a bit of USR makes denormal sf operands count as zeros.
inline Arg float_mode(const Table& table) { return table.chip().architecture >= 0x81 ? control(kUsr) : imm(0); }
constexpr bool flushes_denormals(Rt usr) { return field(usr.bits, 17, 17); }

// Adds an instruction and its "_acc" form, which adds the result to lanes of type Sum.
template <class Sum>
void add_accumulating(Table& table, const std::string& names, const Step& step) {
    table.add(names, step);
    for (const std::string& name : expand(names)) table.add(name + "_acc", accumulating(kVectorAdd<Sum>, step));
}

// Adds a comparison and its forms that combine with the old predicate.
inline void add_comparison(Table& table, const std::string& name, const Step& step) {
    table.add(name, step);
    table.add(name + "_and", accumulating(kVectorAnd, step));
    table.add(name + "_or", accumulating(kVectorOr, step));
    table.add(name + "_xor", accumulating(kVectorXor, step));
}

}  // namespace sim::isa
