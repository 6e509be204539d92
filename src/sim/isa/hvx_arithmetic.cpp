// HVX moves, logic and integer addition.
#include "sim/isa/hvx.h"

namespace sim::isa {
namespace {

void define_moves_and_logic(Table& table) {
    const Definition combine = {kMoveVector(0, 3), kMoveVector(1, 2)};
    const Step forward = kMoveVector.forwarded(Forwarding::temporary);
    table.add("V6_vassign", kMoveVector);
    // Only .tmp copies keep the hidden bits of a qfloat.
    table.add("V6_vassign_tmp", {forward, forward(hidden(0), hidden(1))});
    table.add("V6_vcmov", Definition(kMoveVector).when({.sense = true, .is_new = false}));
    table.add("V6_vncmov", Definition(kMoveVector).when({.sense = false, .is_new = false}));
    table.add("V6_vcombine", combine);
    table.add("V6_vcombine_tmp",
              {forward(0, 3), forward(1, 2), forward(hidden(0), hidden(3)), forward(hidden(1), hidden(2))});
    table.add("V6_vccombine", combine.when({.sense = true, .is_new = false}));
    table.add("V6_vnccombine", combine.when({.sense = false, .is_new = false}));

    table.add("V6_lvsplatb", kSplat<u8>);
    table.add("V6_lvsplath", kSplat<u16>);
    table.add("V6_lvsplatw", kSplat<u32>);
    table.add("V6_extractw", compute([](const Vector<u32>& u, u32 byte) { return u[byte % kVectorSize / 4]; }));
    table.add("V6_vinsertwr", compute([](Vector<u32> x, u32 t) {
                  x[0] = t;
                  return x;
              }));

    table.add("V6_vand", kVectorAnd);
    table.add("V6_vor", kVectorOr);
    table.add("V6_vxor", kVectorXor);
    table.add("V6_vnot", kVectorNot);
}

// Adds an instruction and its "_dv" form, on pairs.
void add_single_and_double(Table& table, const std::string& name, const Step& step) {
    table.add(name, step);
    table.add(name + "_dv", {step(0, 2, 4), step(1, 3, 5)});
}

template <class T>
void define_any_lane(Table& table) {
    add_single_and_double(table, typed<T>("V6_vadd%sat"), lanewise(Lane<T>::kAddSaturating));
    add_single_and_double(table, typed<T>("V6_vsub%sat"), lanewise(Lane<T>::kSubtractSaturating));
    table.add(typed<T>("V6_vavg%"), lanewise(Lane<T>::kAverage));
    table.add(typed<T>("V6_vavg%rnd"), lanewise(Lane<T>::kAverageRounding));
    if constexpr (!std::is_same_v<T, u32>) {
        table.add(typed<T>("V6_vmax%"), lanewise(Lane<T>::kMaximum));
        table.add(typed<T>("V6_vmin%"), lanewise(Lane<T>::kMinimum));
    }
}

template <class S>
void define_lane_width(Table& table) {
    define_any_lane<S>(table);
    define_any_lane<std::make_unsigned_t<S>>(table);
    table.add(typed<S>("V6_vabs%"), lanewise(Lane<S>::kAbsolute));
    table.add(typed<S>("V6_vabs%_sat"), lanewise(Lane<S>::kAbsoluteSaturating));
    table.add(typed<S>("V6_vnavg%"), lanewise(Lane<S>::kHalfDifference));
    for (const auto& [name, step] :
         {std::pair(typed<S>("V6_vadd%"), kVectorAdd<S>), {typed<S>("V6_vsub%"), kVectorSubtract<S>}}) {
        add_single_and_double(table, name, step);
        table.add(name + "q", {step(temp(), 2, 3), kVectorSelect(0, 1, temp(), 2)});
        table.add(name + "nq", {step(temp(), 2, 3), kVectorSelect(0, 1, 2, temp())});
    }
}

// Even lanes go to the low register, odd lanes to the high one.
template <class T>
void define_widening(Table& table, const std::string& types) {
    using D = Double<T>;
    add_accumulating<D>(table, "V6_vadd" + types,
                        lanewise([](D u, D v) { return std::pair(even<T>(u) + even<T>(v), odd<T>(u) + odd<T>(v)); }));
    table.add("V6_vsub" + types,
              lanewise([](D u, D v) { return std::pair(even<T>(u) - even<T>(v), odd<T>(u) - odd<T>(v)); }));
}

// The carry comes from the lowest predicate bit of a word, and goes to all four.
constexpr std::pair<u32, u32> add_with_carry(u32 u, u32 v, u32 q) {
    const u64 sum = u64{u} + v + (q & 1);
    return {even<u32>(sum), -odd<u32>(sum)};
}

void define_irregular(Table& table) {
    table.add("V6_vabsdiffub", lanewise(Lane<u8>::kAbsoluteDifference));
    table.add("V6_vabsdiffh", lanewise(Lane<s16>::kAbsoluteDifference));
    table.add("V6_vabsdiffuh", lanewise(Lane<u16>::kAbsoluteDifference));
    table.add("V6_vabsdiffw", lanewise(Lane<s32>::kAbsoluteDifference));
    table.add("V6_vnavgub", lanewise(Lane<u8>::kHalfDifference));
    table.add("V6_vaddububb_sat", lanewise([](u8 u, s8 v) { return saturate<u8>(u + v); }));
    table.add("V6_vsubububb_sat", lanewise([](u8 u, s8 v) { return saturate<u8>(u - v); }));
    table.add("V6_vaddcarry", lanewise([](u32 u, u32 v, u32 q) { return add_with_carry(u, v, q); }));
    table.add("V6_vsubcarry", lanewise([](u32 u, u32 v, u32 q) { return add_with_carry(u, ~v, q); }));
    table.add("V6_vaddcarryo", lanewise([](u32 u, u32 v) { return add_with_carry(u, v, 0); }));
    table.add("V6_vsubcarryo", lanewise([](u32 u, u32 v) { return add_with_carry(u, ~v, 1); }));
    table.add("V6_vaddcarrysat", lanewise([](s32 u, s32 v, u32 q) { return saturate<s32>(s64{u} + v + (q & 1)); }));
    table.add("V6_vpopcounth", lanewise([](u16 u) { return std::popcount(u); }));
}

template <class S>
void define_bit_counts(Table& table) {
    table.add(typed<S>("V6_vcl0%"), lanewise([](std::make_unsigned_t<S> u) { return std::countl_zero(u); }));
    table.add(typed<S>("V6_vnormamt%"), lanewise([](S u) { return leading_sign_bits(u) - 1; }));
    table.add(typed<S>("V6_vaddclb%"), lanewise([](S u, S v) { return u32(leading_sign_bits(u)) + v; }));
}

}  // namespace

void define_hvx_arithmetic(Table& table) {
    define_moves_and_logic(table);
    define_lane_width<s8>(table);
    define_lane_width<s16>(table);
    define_lane_width<s32>(table);
    define_widening<u8>(table, "ubh");
    define_widening<s16>(table, "hw");
    define_widening<u16>(table, "uhw");
    define_irregular(table);
    define_bit_counts<s16>(table);
    define_bit_counts<s32>(table);
}

}  // namespace sim::isa
