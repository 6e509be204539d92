// The short instructions that share a word, two at a time. Many leave operands implicit.
#include "sim/isa/common.h"
#include "sim/isa/table.h"

namespace sim::isa {

void define_duplexes(Table& table) {
    const Arg sp = general(kSp);
    const Arg fp = general(kFp);

    table.add("SA1_{addi,addrx,dec}", kAdd);
    table.add("SA1_inc", kAdd(0, 1, imm(1)));
    table.add("SA1_addsp", kAdd(0, sp, 1));
    table.add("SA1_and1", kAnd(0, 1, imm(1)));
    table.add("SA1_{seti,setin1,tfr}", kMove);
    table.add("SA1_sxtb", kSignExtendByte);
    table.add("SA1_sxth", kSignExtendHalf);
    table.add("SA1_zxtb", kAnd(0, 1, imm(0xff)));
    table.add("SA1_zxth", kAnd(0, 1, imm(0xffff)));
    table.add("SA1_cmpeqi", kEqual<u32>(predicate(0), 0, 1));
    table.add("SA1_combinerz", kCombine(0, 1, imm(0)));
    table.add("SA1_combinezr", kCombine(0, imm(0), 1));
    for (const int high : {0, 1, 2, 3}) table.add(fmt::format("SA1_combine{}i", high), kCombine(0, imm(high), 1));
    table.add_conditional("SA1_clr?", kMove(0, imm(0)));

    table.add("SL1_loadri_io", kLoad<u32>);
    table.add("SL1_loadrub_io", kLoad<u8>);
    table.add("SL2_loadrb_io", kLoad<s8>);
    table.add("SL2_loadrh_io", kLoad<s16>);
    table.add("SL2_loadruh_io", kLoad<u16>);
    table.add("SL2_loadri_sp", kLoad<u32>(0, sp, 1));
    table.add("SL2_loadrd_sp", kLoad<u64>(0, sp, 1));

    table.add("SS1_storeb_io", kStore<u8>);
    table.add("SS2_storeh_io", kStore<u16>);
    table.add("SS1_storew_io", kStore<u32>);
    table.add("SS2_storew_sp", kStore<u32>(sp, 0, 1));
    table.add("SS2_stored_sp", kStore<u64>(sp, 0, 1));
    for (const int value : {0, 1}) {
        table.add(fmt::format("SS2_storebi{}", value), kStore<u8>(0, 1, imm(value)));
        table.add(fmt::format("SS2_storewi{}", value), kStore<u32>(0, 1, imm(value)));
    }

    const Definition leave = {kPopFrame(fp, sp, fp), kJumpToLink(dot_new(fp))};
    table.add("SS2_allocframe", kPushFrame(sp, fp, sp, 0, fp));
    table.add("SL2_deallocframe", kPopFrame(fp, sp, fp));
    table.add("SL2_return", leave);
    table.add_conditional("SL2_return_?", leave);
    table.add("SL2_jumpr31", kJump(general(kLr)));
    table.add_conditional("SL2_jumpr31_?", kJump(general(kLr)));
}

}  // namespace sim::isa
