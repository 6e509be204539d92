// Jumps, calls and hardware loops.
#include "sim/isa/common.h"
#include "sim/isa/table.h"

namespace sim::isa {
namespace {

template <bool sense>
constexpr Step kJumpIf = steer([](Cpu& cpu, bool predicate, u32 target) {
    if (predicate == sense) cpu.jump(target);
});

template <bool sense>
void define_conditional_jumps(Table& table, const std::string& letter) {
    table.add("J2_jump{,r}" + letter + "{,pt}", kJumpIf<sense>);
    table.add("J2_jump{,r}" + letter + "new{,pt}", kJumpIf<sense>(dot_new(0), 1));
}

// A comparison and a jump in one instruction. It either sets P0 or P1, or else tests a new value.
template <bool sense>
void define_compare_jumps(Table& table, char letter) {
    const auto add_setting_predicate = [&](const char* name, const Step& compare, Arg right, Arg target) {
        for (const int p : {0, 1}) {
            table.add(fmt::format("J4_{}_{}p{}_jump_{{t,nt}}", name, letter, p),
                      {compare(predicate(p), 0, right), kJumpIf<sense>(dot_new(predicate(p)), target)});
        }
    };
    const auto add_new_value = [&](const char* name, const Step& compare, Arg left, Arg right, Arg target) {
        table.add(fmt::format("J4_{}_{}_jumpnv_{{t,nt}}", name, letter),
                  {compare(temp(), left, right), kJumpIf<sense>(temp(), target)});
    };

    for (const auto& [name, compare] :
         {std::pair("cmpeq{,i,n1}", kEqual<u32>), {"cmpgt{,i,n1}", kGreater<s32>}, {"cmpgtu{,i}", kGreater<u32>}}) {
        add_setting_predicate(name, compare, 1, 2);
        add_new_value(name, compare, dot_new(0), 1, 2);
    }
    add_new_value("cmplt", kGreater<s32>, 0, dot_new(1), 2);
    add_new_value("cmpltu", kGreater<u32>, 0, dot_new(1), 2);

    constexpr Step kTestBits = compute([](u32 s, u32 bits) { return (s & bits) != 0; });
    add_setting_predicate("tstbit0", kTestBits, imm(1), 1);
    add_new_value("tstbit0", kTestBits, dot_new(0), imm(1), 1);
}

void define_jumps(Table& table) {
    table.add("J2_jump{,r,rh}", kJump);
    table.add("J4_hintjumpr", Definition());
    table.add("J4_jumpset{i,r}", {kMove, kJump(2)});
    define_conditional_jumps<true>(table, "t");
    define_conditional_jumps<false>(table, "f");
    define_compare_jumps<true>(table, 't');
    define_compare_jumps<false>(table, 'f');

    // The first two names say the opposite of what they test.
    table.add("J2_jumprz{,pt}", {kEqual<u32>(temp(), 0, imm(0)), kJumpIf<false>(temp(), 1)});
    table.add("J2_jumprnz{,pt}", {kEqual<u32>(temp(), 0, imm(0)), kJumpIf<true>(temp(), 1)});
    table.add("J2_jumprgtez{,pt}", {kGreater<s32>(temp(), imm(0), 0), kJumpIf<false>(temp(), 1)});
    table.add("J2_jumprltez{,pt}", {kGreater<s32>(temp(), 0, imm(0)), kJumpIf<false>(temp(), 1)});
}

void define_calls(Table& table) {
    constexpr Step kCall = steer([](Cpu& cpu, u32 target, u32 return_address, u32 link) {
        if (!cpu.has_jumped) link = return_address;
        cpu.jump(target);
        return link;
    });
    const Definition call = kCall(general(kLr), 0, kNextPacket, general(kLr));
    table.add("J2_call{,r,rh}", call);
    table.add("J2_call{,r}t", call.when({.sense = true, .is_new = false}));
    table.add("J2_call{,r}f", call.when({.sense = false, .is_new = false}));
}

void define_loops(Table& table) {
    const auto start_loop0 = [](u32 pipeline_rounds) -> Definition {
        constexpr Step kSetRounds = compute([](u32 usr, u32 rounds) { return (usr & ~kPipelineRounds) | rounds; });
        return {kMove(control(kSa0), 0), kMove(control(kLc0), 1),
                kSetRounds(control(kUsr), control(kUsr), imm(pipeline_rounds * kPipelineRound))};
    };
    table.add("J2_loop0{i,r}", start_loop0(0));
    table.add("J2_loop1{i,r}", {kMove(control(kSa1), 0), kMove(control(kLc1), 1)});
    for (const u32 rounds : {1, 2, 3}) {
        Definition pipelined = start_loop0(rounds);
        pipelined.prepend(kMove(predicate(3), imm(0)));
        table.add(fmt::format("J2_ploop{}s{{i,r}}", rounds), pipelined);
    }
}

}  // namespace

void define_branches(Table& table) {
    define_jumps(table);
    define_calls(table);
    define_loops(table);
}

}  // namespace sim::isa
