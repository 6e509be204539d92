// Comparisons, and logic on predicates.
#include "sim/isa/common.h"
#include "sim/isa/table.h"

namespace sim::isa {
namespace {

void define_comparisons(Table& table) {
    table.add("C2_cmpeq{,i}", kEqual<u32>);
    table.add("C2_cmpgt{,i}", kGreater<s32>);
    table.add("C2_cmpgtu{,i}", kGreater<u32>);
    table.add("C4_cmpneq{,i}", compute([](u32 s, u32 t) { return s != t; }));
    table.add("C4_cmplte{,i}", compute([](s32 s, s32 t) { return s <= t; }));
    table.add("C4_cmplteu{,i}", compute([](u32 s, u32 t) { return s <= t; }));
    table.add("C2_cmpeqp", kEqual<u64>);
    table.add("C2_cmpgtp", kGreater<s64>);
    table.add("C2_cmpgtup", kGreater<u64>);

    table.add("A4_cmpbeq{,i}", kEqual<u8>);
    table.add("A4_cmpbgt{,i}", kGreater<s8>);
    table.add("A4_cmpbgtu", kGreater<u8>);
    table.add("A4_cmpheq", kEqual<u16>);
    table.add("A4_cmphgt", kGreater<s16>);
    table.add("A4_cmphgtu", kGreater<u16>);
    // An extended immediate takes part in full.
    table.add("A4_cmpbgtui", compute([](u8 s, u32 t) { return s > t; }));
    table.add("A4_cmpheqi", compute([](s16 s, s32 t) { return s == t; }));
    table.add("A4_cmphgti", compute([](s16 s, s32 t) { return s > t; }));
    table.add("A4_cmphgtui", compute([](u16 s, u32 t) { return s > t; }));

    table.add("A4_rcmpeq{,i}", compute([](u32 s, u32 t) { return u32{s == t}; }));
    table.add("A4_rcmpneq{,i}", compute([](u32 s, u32 t) { return u32{s != t}; }));
    table.add("C2_bitsclr{,i}", compute([](u32 s, u32 t) { return (s & t) == 0; }));
    table.add("C4_nbitsclr{,i}", compute([](u32 s, u32 t) { return (s & t) != 0; }));
    table.add("C2_bitsset", compute([](u32 s, u32 t) { return (s & t) == t; }));
    table.add("C4_nbitsset", compute([](u32 s, u32 t) { return (s & t) != t; }));

    constexpr auto kIsWithin = [](u32 index, u64 bounds) {
        return index >= even<u32>(bounds) && index < odd<u32>(bounds);
    };
    table.add("A4_boundscheck_lo",
              {compute([](u64 s) { return even<u32>(s); })(temp(), 1), compute(kIsWithin)(0, temp(), 2)});
    table.add("A4_boundscheck_hi",
              {compute([](u64 s) { return odd<u32>(s); })(temp(), 1), compute(kIsWithin)(0, temp(), 2)});
}

void define_predicate_logic(Table& table) {
    constexpr Step kOrNot = compute([](u8 s, u8 t) { return u8(s | ~t); });
    table.add("C2_xor", kXor);
    table.add("C2_not", kXor(0, 1, imm(0xff)));
    for (const auto& [name, step] : {std::pair("and", kAnd), {"andn", kAndNot}, {"or", kOr}, {"orn", kOrNot}}) {
        table.add(fmt::format("C2_{}", name), step);
        table.add(fmt::format("C4_and_{}", name), accumulating(kAnd, step));
        table.add(fmt::format("C4_or_{}", name), accumulating(kOr, step));
    }
    table.add("C2_any8", kGreater<u32>(0, 1, imm(0)));
    table.add("C2_all8", kEqual<u32>(0, 1, imm(0xff)));
    table.add("C2_tfr{pr,rp}", kAnd(0, 1, imm(0xff)));
    table.add("C2_vitpack", compute([](u32 s, u32 t) { return (s & 0x55) | (t & 0xaa); }));
}

}  // namespace

void define_compares(Table& table) {
    define_comparisons(table);
    define_predicate_logic(table);
}

}  // namespace sim::isa
