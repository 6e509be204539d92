// The simulator against qemu-hexagon, on random operands.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include "coverage.h"
#include "encodings.h"

namespace sim::test {
namespace {

constexpr int kStatesPerEncoding = 4;
constexpr int kTriesPerState = 60;
constexpr int kTriesPerEncoding = 400;

// BASALT_ORACLE_SEED explores other cases.
u32 seed() {
    const char* text = std::getenv("BASALT_ORACLE_SEED");
    return text ? std::stoul(text) : 1;
}

Encodings& encodings() {
    static Encodings found;
    return found;
}

class Comparison {
public:
    explicit Comparison(bool uses_vectors) : bench(uses_vectors), uses_vectors_(uses_vectors) {}

    // Keeps the packet if it runs without a fault from several states, among them both values of each predicate.
    bool add_packet(const std::string& label, Code code) {
        if (code.empty()) return false;
        encodings().aim(code, random);
        const auto packet = encodings().decode(code);
        if (!packet || packet->size != 4 * code.size()) return false;
        Hints hints = {.landing_address = bench.next_address() + packet->size};
        for (const isa::Instruction& instruction : packet->instructions) {
            if (!is_compared_with_qemu(instruction.name)) return false;
            hints.learn_from(instruction);
        }
        return add(label, code, hints, false);
    }

    bool add(const std::string& label, const Code& code, const Hints& hints, bool may_loop) {
        bench.begin(label, code);
        std::vector<std::pair<State, State>> cases;
        for (int i = 0; i < kStatesPerEncoding; ++i) {
            randomise_data(state_, random, hints, uses_vectors_);
            std::optional<State> outcome;
            for (int attempt = 0; attempt < kTriesPerState && !outcome; ++attempt) {
                randomise_registers(state_, random, hints, attempt != 0);
                // P0 differs from P1, from which a companion may copy it.
                if (i < 2) state_.c[kPredicates] = (state_.c[kPredicates] & 0xfefefefe) | (i ? 0x01010100 : 0x00000001);
                outcome = bench.simulate(state_, may_loop);
            }
            if (!outcome) return false;
            cases.emplace_back(state_, *outcome);
        }
        bench.keep(cases);
        return true;
    }

    void expect_agreement() const {
        const std::vector<std::string> differences = bench.compare_with_qemu();
        EXPECT_TRUE(differences.empty()) << fmt::format("{}", fmt::join(differences, "\n"));
    }

    Bench bench;
    Random random{seed()};

private:
    bool uses_vectors_;
    State state_{};
};

std::vector<std::string> opcodes_to_compare(bool of_hvx) {
    std::vector<std::string> opcodes;
    for (const auto& [name, definition] : isa::Table::of(kOracleChip).definitions()) {
        if (is_compared_with_qemu(name) && name.starts_with("V6_") == of_hvx) opcodes.push_back(name);
    }
    return opcodes;
}

void compare_each_opcode(bool of_hvx, size_t at_least, int encodings_each) {
    Comparison comparison(of_hvx);
    const std::vector<std::string> opcodes = opcodes_to_compare(of_hvx);
    for (const std::string& opcode : opcodes) {
        // Floating point has the most corners.
        const int wanted = opcode.starts_with("F2_") ? 10 * encodings_each : encodings_each;
        int kept = 0;
        for (int tries = 0; tries < kTriesPerEncoding * wanted && kept < wanted; ++tries) {
            kept += comparison.add_packet(opcode, encodings().sample(opcode, comparison.random));
        }
        EXPECT_EQ(kept, wanted) << opcode << "; the last fault was: " << comparison.bench.last_fault();
    }
    EXPECT_GE(opcodes.size(), at_least);
    EXPECT_GE(comparison.bench.case_count(), opcodes.size() * encodings_each * kStatesPerEncoding);
    comparison.expect_agreement();
    fmt::print("{} opcodes, {} cases\n", opcodes.size(), comparison.bench.case_count());
}

TEST(Qemu, LeavesNoOpcodeOfAnyChipUntested) {
    for (const Chip& chip : kChips) {
        for (const auto& [name, definition] : isa::Table::of(chip).definitions()) {
            EXPECT_EQ(is_compared_with_qemu(name) + is_tested_by_vectors(name) + kTestedByTable.count(name) +
                          kTestedByScenario.count(name),
                      1U)
                << name;
        }
    }
}

TEST(Qemu, AgreesOnEveryScalarOpcode) { compare_each_opcode(false, 1480, 10); }

TEST(Qemu, AgreesOnEveryIntegerHvxOpcode) { compare_each_opcode(true, 400, 6); }

// Instructions of one packet that depend on each other, and loops.
const std::vector<std::string> kPackets = {
    // Sources are read before any result is written.
    "{ r0 = r1; r1 = r0 }",
    "{ r0 = add(r1, r2); r1 = add(r2, r0); r2 = sub(r0, r1); r3 = xor(r0, r3) }",
    "{ r1:0 = add(r3:2, r1:0); r2 = r1; r3 = r0 }",
    "{ r0 = memw(r1++#4); r2 = r1; r3 = r0 }",
    "{ p0 = cmp.gt(r0, r1); if (p0) r0 = r2; if (!p0) r1 = r2 }",
    "{ v0 = v1; v1 = v0 }",
    "{ v1:0 = vcombine(v0, v1) }",
    "{ v1:0.w = vadd(v3:2.w, v1:0.w); v2 = v1; v3 = v0 }",
    "{ q0 = vcmp.gt(v0.w, v1.w); v0 = vmux(q0, v1, v2) }",
    "{ vmem(r0) = v0; v0 = vmem(r1) }",
    // New values.
    "{ p0 = cmp.gt(r0, r1); if (p0.new) r0 = r2; if (!p0.new) r0 = r3; if (p0) r1 = r0 }",
    "{ p2 = cmp.gt(r0, r1); p2 = cmp.gtu(r2, r3); if (p2.new) r0 = r2 }",
    "{ p3 = tstbit(r0, #3); if (!p3.new) memw(r1) = r2.new; r2 = add(r2, r0) }",
    "{ r0 = memw(r1); memw(r2) = r0.new; r3 = r0 }",
    "{ r0 = memub(r1); if (cmp.gtu(r0.new, #31)) jump:t 1f }\n r2 = #1\n1:",
    "{ p0 = cmp.gt(r0, r1); if (p0.new) jump:t 1f; r0 = r1 }\n r2 = #1\n1:",
    "{ p0 = cmp.gt(r0, r1); if (p0.new) jump:t 1f; p0 = cmp.gt(r20, r21) }\n r2 = #1\n1:",
    "{ v0.w = vadd(v0.w, v1.w); vmem(r0++#1) = v0.new; v1 = v0 }",
    "{ v1:0.h = vadd(v2.ub, v3.ub); vmem(r0) = v1.new }",
    "{ v1:0.h = vadd(v2.ub, v3.ub); vmem(r0) = v0.new }",
    "{ v0.cur = vmem(r0 + #0); v1.w = vadd(v0.w, v1.w); v2 = v0 }",
    "{ v0.tmp = vmem(r0 + #0); v1.w += vrmpy(v0.ub, r1.b); v2 = v0 }",
    "{ v0.tmp = vmem(r0 + #0); v1.w = vadd(v0.w, v1.w); vmem(r1) = v1.new }",
    "{ v1.cur = vmem(r0 + #0); v3:2.w = vadd(v1:0.w, v3:2.w) }",
    // Of two stores the later wins, and of two taken jumps the earlier.
    "r1 = r0\n { memw(r0 + #400) = r2; memb(r1 + #401) = r3 }",
    "r1 = r0\n { memb(r0 + #401) = r2; memw(r1 + #400) = r3 }",
    "r1 = r0\n { memw(r0) = r2; memw(r1) = r3 }",
    "{ if (p0) memw(r0) = r2; if (!p1) memh(r0) = r3 }",
    "{ r1 = memw(r0); memw(r0) = r1 }",
    "{ if (p0) jump 1f; jump 2f }\n r0 = #1\n1: r1 = #1\n2:",
    "{ if (p0) jump 1f; if (p1) jump 2f }\n r0 = #1\n1: r1 = #1\n2:",
    // Duplexes.
    "{ r0 = ##0x12345678; r1 = add(r0, #1) }",
    "{ r0 = memw(r1); r1 = add(r1, r0) }",
    "{ p0 = cmp.eq(r0, #1); if (p0.new) r0 = #0 }",
    "{ allocframe(#16); memd(r29 + #-16) = r17:16 }\n { r17:16 = memd(r29 + #8); deallocframe }",
    // Hardware loops.
    "loop0(1f, #5)\n1: { r0 = add(r0, r1); r1 = r0 }:endloop0",
    "r2 = and(r2, #7)\n loop0(1f, r2)\n1: r0 = add(r0, r1)\n { r1 = lc0 }:endloop0",
    "loop1(1f, #3)\n1: loop0(2f, #4)\n2: { r0 += mpyi(r0, r1) }:endloop0\n { r1 = add(r1, #1) }:endloop1",
    "loop1(1f, #3)\n1: loop0(2f, #4)\n2: { r0 += mpyi(r0, r1) }:endloop0:endloop1",
    "loop0(1f, #9)\n1: if (p0) jump 2f\n { p0 = cmp.gt(r0, r1); r0 = asl(r0, #3) }:endloop0\n2:",
    "p3 = sp2loop0(1f, #5)\n1: { if (p3) r0 = add(r0, #1) }:endloop0",
    "p3 = sp3loop0(1f, #2)\n1: { if (p3) r0 = add(r0, #1) }:endloop0",
    // Reservations.
    "r1 = memw_locked(r0)\n memw_locked(r0, p0) = r2\n memw_locked(r0, p1) = r3",
    "r3:2 = memd_locked(r0)\n memd_locked(r0, p0) = r5:4",
    "r1 = memw_locked(r0)\n r1 = add(r1, #1)\n memw(r0) = r1\n memw_locked(r0, p0) = r2",
};

TEST(Qemu, AgreesOnPacketSemantics) {
    Comparison comparison(true);
    const std::vector<Code> codes = assemble(kPackets);
    ASSERT_EQ(codes.size(), kPackets.size());
    for (size_t i = 0; i < codes.size(); ++i) {
        int kept = 0;
        for (int tries = 0; tries < 100 && kept < 8; ++tries) {
            kept += comparison.add(kPackets[i], codes[i], {.immediates = {0, 400}}, true);
        }
        EXPECT_EQ(kept, 8) << kPackets[i] << "; the last fault was: " << comparison.bench.last_fault();
    }
    comparison.expect_agreement();
}

// LLVM accepts two writes to one register if either is conditional, but the outcome of both happening is not defined.
bool may_write_twice(const Code& code) {
    const isa::Packet packet = encodings().decode(code).value_or(isa::Packet{});
    std::set<u32> pairs;
    for (const isa::Instruction& instruction : packet.instructions) {
        if (instruction.operands.empty() || instruction.operands[0].kind == isa::Operand::Kind::predicate) continue;
        if (!pairs.insert(instruction.operands[0].value / 2).second) return true;
    }
    return false;
}

// Two to four arithmetic instructions that happen to share registers, which the translator has to put in order.
TEST(Qemu, AgreesOnRandomPackets) {
    constexpr int kPacketCount = 3000;
    std::vector<std::string> opcodes = opcodes_to_compare(false);
    std::erase_if(opcodes, [](const std::string& name) {
        const bool is_arithmetic = name.starts_with("A2_") || name.starts_with("C2_") || name.starts_with("S2_as");
        return !is_arithmetic || name.starts_with("A2_tfr");
    });
    Comparison comparison(false);
    std::vector<u32> words;
    for (const std::string& opcode : opcodes) {
        for (int i = 0; i < 20; ++i) {
            const Code code = encodings().sample(opcode, comparison.random);
            if (!code.empty()) words.push_back(code.back());
        }
    }
    int kept = 0;
    for (int tries = 0; tries < 100 * kPacketCount && kept < kPacketCount; ++tries) {
        Code code(2 + comparison.random.below(3));
        for (u32& word : code) word = comparison.random.pick(words);
        // Words go in order of falling slot, and only the ALU32 classes fit the low slots.
        std::ranges::partition(code,
                               [](u32 word) { return word >> 28 != 7 && word >> 28 != 0xb && word >> 28 != 0xf; });
        code = as_packet(code);
        if (!may_write_twice(code)) kept += comparison.add_packet(fmt::format("packet {}", kept), code);
    }
    EXPECT_EQ(kept, kPacketCount);
    comparison.expect_agreement();
}

}  // namespace
}  // namespace sim::test
