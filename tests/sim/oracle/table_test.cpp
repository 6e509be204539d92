// What QEMU 7.2 lacks or gets wrong, against outcomes worked out from the manuals.
#include <gtest/gtest.h>

#include "bench.h"
#include "coverage.h"

namespace sim::test {
namespace {

// A register or memory word. Setting a vector sets all its words; checking one checks word `lane`.
struct Value {
    char file;  // r, c, v, or m for a word of the arena
    u32 number;
    u32 bits;
    u32 lane = 0;
};

struct Row {
    const char* opcode;
    std::string code;
    std::vector<Value> before;
    std::vector<Value> after;
};

constexpr u32 kArena = kArenaAddress;

// Jumps over "r1 = #1" through R0.
std::string skipping(const char* jump) {
    return fmt::format("r0 = add(pc, ##16)\n {}\n r1 = #1\n r2 = sub(r0, r31)", jump);
}

const std::vector<Row> kRows = {
    {"J2_jumprh", skipping("jumprh r0"), {}, {{'r', 1, 0}, {'r', 31, 0}}},
    {"J2_callrh", skipping("callrh r0"), {}, {{'r', 1, 0}, {'r', 2, 4}}},
    {"L2_loadw_aq", "r1 = memw_aq(r0)", {{'r', 0, kArena + 4}, {'m', 1, 7}}, {{'r', 1, 7}}},
    {"L4_loadd_aq", "r3:2 = memd_aq(r0)", {{'r', 0, kArena}, {'m', 0, 6}, {'m', 1, 7}}, {{'r', 2, 6}, {'r', 3, 7}}},
    {"S2_storew_rl_at_vi", "memw_rl(r0):at = r1", {{'r', 0, kArena + 4}, {'r', 1, 7}}, {{'m', 1, 7}, {'m', 2, 0}}},
    {"S2_storew_rl_st_vi", "memw_rl(r0):st = r1", {{'r', 0, kArena + 4}, {'r', 1, 7}}, {{'m', 1, 7}, {'m', 2, 0}}},
    {"S4_stored_rl_at_vi",
     "memd_rl(r0):at = r3:2",
     {{'r', 0, kArena}, {'r', 2, 6}, {'r', 3, 7}},
     {{'m', 0, 6}, {'m', 1, 7}}},
    {"S4_stored_rl_st_vi",
     "memd_rl(r0):st = r3:2",
     {{'r', 0, kArena}, {'r', 2, 6}, {'r', 3, 7}},
     {{'m', 0, 6}, {'m', 1, 7}}},
    {"PS_loadriabs", "r1 = memw(##0xff000004)", {{'c', kGp, 64}, {'m', 1, 7}}, {{'r', 1, 7}}},
    {"L2_loadrub_io",
     "{ memw(r0 + #400) = r1; r2 = memub(r0 + #401) }:mem_noshuf",
     {{'r', 0, kArena}, {'r', 1, 0x0700}},
     {{'r', 2, 7}}},
    // Even a store of the same value cancels a reservation.
    {"S2_storew_locked",
     "r1 = memw_locked(r0)\n memw(r0) = r1\n memw_locked(r0, p0) = r0\n r2 = p0",
     {{'r', 0, kArena}},
     {{'r', 2, 0}, {'m', 0, 0}}},
    // 63 * 2^-149 * 2^88
    {"F2_sffma_sc", "p0 = r3\n r0 += sfmpy(r1, r2, p0):scale", {{'r', 0, 63}, {'r', 3, 88}}, {{'r', 0, 0x23fc0000}}},

    {"V6_vassign_tmp",
     "{ v0.tmp = v1; v2.w = vadd(v0.w, v3.w) }",
     {{'v', 0, 1}, {'v', 1, 20}, {'v', 3, 300}},
     {{'v', 0, 1}, {'v', 2, 320}}},
    {"V6_vcombine_tmp",
     "{ v1:0.tmp = vcombine(v2, v3); v4.w = vsub(v1.w, v0.w) }",
     {{'v', 2, 50}, {'v', 3, 8}},
     {{'v', 0, 0}, {'v', 1, 0}, {'v', 4, 42}}},
    {"V6_vL32b_tmp_pred_ai", "{ if (p0) v0.tmp = vmem(r0 + #0); v1 = v0 }", {{'v', 0, 5}}, {{'v', 1, 5}}},
    {"V6_vmpyuhvs",
     "v0.uh = vmpy(v1.uh, v2.uh):>>16",
     {{'v', 1, 0xffff8000}, {'v', 2, 0xffff0007}},
     {{'v', 0, 0xfffe0003, 31}}},
    // The low register gives the even lanes. Only the low bits of a shift count.
    {"V6_vasrvwuhsat",
     "v3.uh = vasr(v1:0.w, v2.uh):sat",
     {{'v', 0, 0x1238}, {'v', 1, 0x20000}, {'v', 2, 0x00010014}},
     {{'v', 3, 0xffff0123}}},
    {"V6_vasrvwuhrndsat",
     "v3.uh = vasr(v1:0.w, v2.uh):rnd:sat",
     {{'v', 0, 0x1238}, {'v', 1, 0xffffff00}, {'v', 2, 0x00010004}},
     {{'v', 3, 0x00000124}}},
    {"V6_vasrvuhubsat",
     "v3.ub = vasr(v1:0.uh, v2.ub):sat",
     {{'v', 0, 0x00ff0128}, {'v', 1, 0x8000000f}, {'v', 2, 0x07000904}},
     {{'v', 3, 0xffff0712}}},
    {"V6_vasrvuhubrndsat",
     "v3.ub = vasr(v1:0.uh, v2.ub):rnd:sat",
     {{'v', 0, 0x00fe0128}, {'v', 1, 0x0040000f}, {'v', 2, 0x07000104}},
     {{'v', 3, 0x01fe0813}}},

    {"V6_vS32b_srls_pi",
     "vmem(r0++#2):scatter_release",
     {{'r', 0, kArena}, {'m', 0, 9}},
     {{'r', 0, kArena + 256}, {'m', 0, 9}}},
    {"V6_vS32b_srls_ppu",
     "vmem(r0++m1):scatter_release",
     {{'r', 0, kArena}, {'c', kM1, 384}},
     {{'r', 0, kArena + 384}}},
    // Even lanes are within the region and odd ones are not, so they leave the destination as it was.
    {"V6_vgathermh",
     "{ vtmp.h = vgather(r0, m0, v0.h).h; vmem(r0 + #1) = vtmp.new }",
     {{'r', 0, kArena},
      {'c', kM0, 7},
      {'v', 0, 0x00080006},
      {'m', 1, 0x11112222},
      {'m', 2, 0x33334444},
      {'m', 32, 0x55556666}},
     {{'m', 32, 0x55551111}}},
    {"V6_vscattermh",
     "vscatter(r0, m0, v0.h).h = v1",
     {{'r', 0, kArena}, {'c', kM0, 7}, {'v', 0, 0x00080006}, {'v', 1, 0x11112222}},
     {{'m', 1, 0x22220000}, {'m', 2, 0}}},
};

u32& word_of(State& state, const Value& value) {
    switch (value.file) {
    case 'r': return state.r.at(value.number);
    case 'c': return state.c.at(value.number);
    case 'v': return state.v.at(value.number).at(value.lane);
    default: return state.arena.at(value.number);
    }
}

bool uses(std::span<const u32> code, std::string_view opcode) {
    isa::Disassembler disassembler(kOracleChip);
    for (; !code.empty(); code = code.subspan(isa::packet_length(code))) {
        const isa::Packet packet = disassembler.decode(code, 0).value_or(isa::Packet{});
        if (std::ranges::count(packet.instructions, opcode, &isa::Instruction::name) != 0) return true;
    }
    return false;
}

TEST(Table, HasARowForEachOpcodeThatQemuLacks) {
    for (const std::string& opcode : kTestedByTable)
        EXPECT_NE(std::ranges::count(kRows, opcode, &Row::opcode), 0) << opcode;
}

TEST(Table, RowsHold) {
    std::vector<std::string> texts(kRows.size());
    std::ranges::transform(kRows, texts.begin(), &Row::code);
    const std::vector<Code> codes = assemble(texts);
    Bench bench(true);
    for (size_t i = 0; i < kRows.size(); ++i) {
        const Row& row = kRows[i];
        SCOPED_TRACE(row.code);
        EXPECT_TRUE(uses(codes.at(i), row.opcode));
        State state{};
        for (const Value& value : row.before) {
            word_of(state, value) = value.bits;
            if (value.file == 'v') state.v.at(value.number).fill(value.bits);
        }
        bench.begin(row.opcode, codes[i]);
        State outcome = bench.simulate_or_throw(state);
        for (const Value& value : row.after)
            EXPECT_EQ(word_of(outcome, value), value.bits) << value.file << value.number;
    }
}

}  // namespace
}  // namespace sim::test
