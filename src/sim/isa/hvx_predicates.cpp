// HVX comparisons and everything else that reads or writes a Q register.
#include "sim/isa/hvx.h"

namespace sim::isa {
namespace {

template <class S>
void define_lane_width(Table& table) {
    using U = std::make_unsigned_t<S>;
    add_comparison(table, typed<S>("V6_veq%"), lanewise([](S u, S v) { return u == v; }));
    add_comparison(table, typed<S>("V6_vgt%"), lanewise([](S u, S v) { return u > v; }));
    add_comparison(table, typed<U>("V6_vgt%"), lanewise([](U u, U v) { return u > v; }));
    table.add(typed<S>("V6_vprefixq%"), compute([](const Vector<U>& q) {
                  Vector<U> counts;
                  int bits = 0;
                  for (size_t i = 0; i < q.size(); ++i) counts[i] = (bits += std::popcount(q[i])) / 8;
                  return counts;
              }));
}

Vector<u8> first_bytes(u8 count) {
    Vector<u8> q;
    for (u8 i = 0; i < u8{kVectorSize}; ++i) q[i] = i < count ? 0xff : 0;
    return q;
}

}  // namespace

void define_hvx_predicates(Table& table) {
    define_lane_width<s8>(table);
    define_lane_width<s16>(table);
    define_lane_width<s32>(table);

    constexpr Step kVectorAndNot = lanewise([](u32 s, u32 t) { return s & ~t; });
    table.add("V6_pred_and V6_vandvqv", kVectorAnd);
    table.add("V6_pred_and_n", kVectorAndNot);
    table.add("V6_vandvnqv", kVectorAndNot(0, 2, 1));
    table.add("V6_pred_or", kVectorOr);
    table.add("V6_pred_or_n", lanewise([](u32 s, u32 t) { return s | ~t; }));
    table.add("V6_pred_xor", kVectorXor);
    table.add("V6_pred_not", kVectorNot);
    table.add("V6_pred_scalar2", compute([](u32 t) { return first_bytes(t % kVectorSize); }));
    table.add("V6_pred_scalar2v2", compute([](u32 t) { return first_bytes((t - 1) % kVectorSize + 1); }));
    table.add("V6_shuffeqh", lanewise([](u16 s, u16 t) { return join<u8>(t, s); }));
    table.add("V6_shuffeqw", lanewise([](u32 s, u32 t) { return join<u16>(t, s); }));

    table.add("V6_vmux", kVectorSelect);
    table.add("V6_vswap", {kVectorSelect(0, 2, 3, 4), kVectorSelect(1, 2, 4, 3)});

    constexpr Step kMaskScalar = lanewise([](u32 q, Rt t) { return q & t.bits; });
    constexpr Step kMaskScalarInversely = lanewise([](u32 q, Rt t) { return ~q & t.bits; });
    constexpr Step kTestBytes = lanewise([](u8 u, u8 t) { return (u & t) != 0; });
    table.add("V6_vandqrt", kMaskScalar);
    table.add("V6_vandqrt_acc", accumulating(kVectorOr, kMaskScalar));
    table.add("V6_vandnqrt", kMaskScalarInversely);
    table.add("V6_vandnqrt_acc", accumulating(kVectorOr, kMaskScalarInversely));
    table.add("V6_vandvrt", {kSplat<u32>(temp(), 2), kTestBytes(0, 1, temp())});
    table.add("V6_vandvrt_acc", {kSplat<u32>(temp(0), 3), kTestBytes(temp(1), 2, temp(0)), kVectorOr(0, 1, temp(1))});
}

}  // namespace sim::isa
