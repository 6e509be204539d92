// HVX integer multiplication.
#include "sim/isa/hvx.h"

namespace sim::isa {
namespace {

// Part i of a word, as a T.
template <class T>
constexpr s32 part(Word word, int i) {
    return static_cast<T>(word.bits >> kBits<T> * i);
}

// V is Word for a vector operand, or Rt for a scalar one.
template <class A, class B, class V>
void define_dot_product(Table& table, const std::string& name) {
    constexpr Step kAccumulate = lanewise([](u32 x, Word u, V v) {
        const auto term = [=](int i) { return part<A>(u, i) * part<B>(v, i); };
        return x + term(0) + term(1) + term(2) + term(3);
    });
    table.add(name, {kSplat<u32>(temp(), imm(0)), kAccumulate(0, temp(), 1, 2)});
    table.add(name + "_acc", kAccumulate);
}

// Products of even lanes go to the low register, those of odd lanes to the high one.
template <class A, class B, class V>
constexpr Step kWidenBytes = lanewise([](Word u, V v) {
    const auto product = [=](int i) { return part<A>(u, i) * part<B>(v, i); };
    return std::pair(join<u16>(product(0), product(2)), join<u16>(product(1), product(3)));
});

template <class A, class B, class V>
constexpr Step kWidenHalves = lanewise(
    [](Word u, V v) { return std::pair(u32(part<A>(u, 0)) * part<B>(v, 0), u32(part<A>(u, 1)) * part<B>(v, 1)); });

void define_widening(Table& table) {
    add_accumulating<u16>(table, "V6_vmpybus", kWidenBytes<u8, s8, Rt>);
    add_accumulating<u16>(table, "V6_vmpyub", kWidenBytes<u8, u8, Rt>);
    add_accumulating<u16>(table, "V6_vmpybusv", kWidenBytes<u8, s8, Word>);
    add_accumulating<u16>(table, "V6_vmpybv", kWidenBytes<s8, s8, Word>);
    add_accumulating<u16>(table, "V6_vmpyubv", kWidenBytes<u8, u8, Word>);
    add_accumulating<u32>(table, "V6_vmpyh", kWidenHalves<s16, s16, Rt>);
    add_accumulating<u32>(table, "V6_vmpyuh", kWidenHalves<u16, u16, Rt>);
    add_accumulating<u32>(table, "V6_vmpyhv", kWidenHalves<s16, s16, Word>);
    add_accumulating<u32>(table, "V6_vmpyhus", kWidenHalves<s16, u16, Word>);
    add_accumulating<u32>(table, "V6_vmpyuhv", kWidenHalves<u16, u16, Word>);
    table.add("V6_vmpyhsat_acc", accumulating(lanewise(Lane<s32>::kAddSaturating), kWidenHalves<s16, s16, Rt>));
}

// Word lanes take the scalar's bytes or halves in turn, so the scalar is first spread over a vector.
template <class T>
void define_word_by_scalar(Table& table) {
    constexpr Step kSpread = compute([](Word t) {
        Vector<s32> spread;
        for (size_t i = 0; i < spread.size(); ++i) spread[i] = part<T>(t, i % (4 / sizeof(T)));
        return spread;
    });
    constexpr Step kMultiply = lanewise([](u32 u, u32 v) { return u * v; });
    table.add(typed<T>("V6_vmpyiw%"), {kSpread(temp(), 2), kMultiply(0, 1, temp())});
    table.add(typed<T>("V6_vmpyiw%_acc"),
              {kSpread(temp(0), 3), kMultiply(temp(1), 2, temp(0)), kVectorAdd<u32>(0, 1, temp(1))});
}

void define_low_halves(Table& table) {
    define_word_by_scalar<s8>(table);
    define_word_by_scalar<u8>(table);
    define_word_by_scalar<s16>(table);
    add_accumulating<u16>(table, "V6_vmpyih", lanewise([](s16 u, s16 v) { return u * v; }));
    add_accumulating<u16>(table, "V6_vmpyihb", compute([](const Vector<s16>& u, Word t) {
                              Vector<s16> products;
                              for (size_t i = 0; i < u.size(); ++i) products[i] = u[i] * t.b(i % 4);
                              return products;
                          }));
    add_accumulating<u32>(table, "V6_vmpyiewuh", lanewise([](u32 u, Word v) { return u * v.uh(0); }));
    add_accumulating<u32>(table, "V6_vmpyuhe", lanewise([](Word u, Rt t) { return u.uh(0) * t.uh(0); }));
    table.add("V6_vmpyiewh_acc", lanewise([](u32 x, u32 u, Word v) { return x + u * v.h(0); }));
    table.add("V6_vmpyiowh", lanewise([](u32 u, Word v) { return u * v.h(1); }));
    table.add("V6_vmpyieoh", lanewise([](Word u, Word v) { return u32(u.h(0) * v.h(1)) << 16; }));
}

constexpr s16 fractional(s32 u, s32 v, s32 bias) { return saturate<s16>((u * v + bias) >> 15); }

void define_high_halves(Table& table) {
    constexpr Step kByScalar = lanewise([](Word u, Rt t, Rt bias) {
        return join<s16>(fractional(u.h(0), t.h(0), bias.h(0)), fractional(u.h(1), t.h(1), bias.h(0)));
    });
    table.add("V6_vmpyhss", kByScalar(0, 1, 2, imm(0)));
    table.add("V6_vmpyhsrs", kByScalar(0, 1, 2, imm(0x4000)));
    table.add("V6_vmpyhvsrs", lanewise([](s16 u, s16 v) { return fractional(u, v, 0x4000); }));
    table.add("V6_vmpyuhvs", lanewise([](u16 u, u16 v) { return u32{u} * v >> 16; }));

    // A 32-bit product is built from the even half of one operand, then the odd half.
    constexpr Step kByOddHalf =
        lanewise([](s32 x, s32 u, Word v, Rt bias) { return saturate<s32>((x + s64{u} * v.h(1) + bias.bits) >> 15); });
    table.add("V6_vmpyewuh", lanewise([](s32 u, Word v) { return s64{u} * v.uh(0) >> 16; }));
    table.add("V6_vmpyowh", {kSplat<u32>(temp(), imm(0)), kByOddHalf(0, temp(), 1, 2, imm(0))});
    table.add("V6_vmpyowh_rnd", {kSplat<u32>(temp(), imm(0)), kByOddHalf(0, temp(), 1, 2, imm(0x4000))});
    table.add("V6_vmpyowh_sacc", kByOddHalf(0, 1, 2, 3, imm(0)));
    table.add("V6_vmpyowh_rnd_sacc", kByOddHalf(0, 1, 2, 3, imm(0x4000)));
    table.add("V6_vmpyewuh_64", lanewise([](s32 u, Word v) {
                  const s64 product = s64{u} * v.uh(0);
                  return std::pair(u32(product) << 16, product >> 16);
              }));
    table.add("V6_vmpyowh_64_acc", lanewise([](Word low, s32 high, s32 u, Word v) {
                  const s64 sum = s64{u} * v.h(1) + high;
                  return std::pair(join<u16>(low.uh(1), sum), sum >> 16);
              }));
}

// Sums of two neighbouring products.
template <class A, class B, class V>
void define_saturating_pair_sum(Table& table, const std::string& name) {
    constexpr Step kAccumulate = lanewise([](s32 x, Word u, V v) {
        return saturate<s32>(x + s64{part<A>(u, 0)} * part<B>(v, 0) + s64{part<A>(u, 1)} * part<B>(v, 1));
    });
    table.add(name, {kSplat<u32>(temp(), imm(0)), kAccumulate(0, temp(), 1, 2)});
    table.add(name + "_acc", kAccumulate);
}

// Sums of one product from each register of a pair.
template <class B>
constexpr Step kMultiplyAddBytes = lanewise([](Word low, Word high, Rt t) {
    const auto sum = [=](int i) { return low.ub(i) * part<B>(t, i % 2 * 2) + high.ub(i) * part<B>(t, i % 2 * 2 + 1); };
    return std::pair(join<u16>(sum(0), sum(2)), join<u16>(sum(1), sum(3)));
});

template <class B>
constexpr Step kMultiplyAddByteVectors = lanewise([](u16 u0, u16 u1, u16 v0, u16 v1) {
    return std::pair(even<u8>(u0) * even<B>(v0) + even<u8>(u1) * even<B>(v1),
                     odd<u8>(u0) * odd<B>(v0) + odd<u8>(u1) * odd<B>(v1));
});

template <class A>
constexpr Step kMultiplyAddHalves = lanewise([](Word low, Word high, Rt t) {
    const auto sum = [=](int i) { return part<A>(low, i) * t.b(2 * i) + part<A>(high, i) * t.b(2 * i + 1); };
    return std::pair(sum(0), sum(1));
});

void define_pair_sums(Table& table) {
    define_saturating_pair_sum<s16, s16, Rt>(table, "V6_vdmpyhsat");
    define_saturating_pair_sum<s16, u16, Rt>(table, "V6_vdmpyhsusat");
    define_saturating_pair_sum<s16, s16, Word>(table, "V6_vdmpyhvsat");
    add_accumulating<u16>(table, "V6_vdmpybus", lanewise([](Word u, Rt t) {
                              return join<u16>(u.ub(0) * t.b(0) + u.ub(1) * t.b(1),
                                               u.ub(2) * t.b(2) + u.ub(3) * t.b(3));
                          }));
    add_accumulating<u32>(table, "V6_vdmpyhb", compute([](const Vector<Word>& u, Word t) {
                              Vector<s32> sums;
                              for (size_t i = 0; i < u.size(); ++i) {
                                  sums[i] = u[i].h(0) * t.b(i % 2 * 2) + u[i].h(1) * t.b(i % 2 * 2 + 1);
                              }
                              return sums;
                          }));
    add_accumulating<u16>(table, "V6_vmpabus", kMultiplyAddBytes<s8>);
    add_accumulating<u16>(table, "V6_vmpabuu", kMultiplyAddBytes<u8>);
    add_accumulating<u32>(table, "V6_vmpahb", kMultiplyAddHalves<s16>);
    add_accumulating<u32>(table, "V6_vmpauhb", kMultiplyAddHalves<u16>);
    table.add("V6_vmpabusv", kMultiplyAddByteVectors<s8>);
    table.add("V6_vmpabuuv", kMultiplyAddByteVectors<u8>);
}

}  // namespace

void define_hvx_multiplies(Table& table) {
    define_dot_product<u8, s8, Rt>(table, "V6_vrmpybus");
    define_dot_product<u8, u8, Rt>(table, "V6_vrmpyub");
    define_dot_product<u8, s8, Word>(table, "V6_vrmpybusv");
    define_dot_product<s8, s8, Word>(table, "V6_vrmpybv");
    define_dot_product<u8, u8, Word>(table, "V6_vrmpyubv");
    define_widening(table);
    define_low_halves(table);
    define_high_halves(table);
    define_pair_sums(table);
}

}  // namespace sim::isa
