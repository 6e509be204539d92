#include "encodings.h"

#include <algorithm>

#include "sim/isa/table.h"

namespace sim::test {
namespace {

constexpr u32 kParseBits = 0xc000;
constexpr u32 kNotLast = 0x4000;

// Companions, with zeros for their registers.
constexpr u32 kCopyP1ToP0 = 0x6b21c100;        // p0 = or(p1, p1)
constexpr u32 kScalarAdd = 0xf300c000;         // r0 = add(r0, r0)
constexpr u32 kVectorAdd = 0x1c40c000;         // v0.w = vadd(v0.w, v0.w)
constexpr u32 kVectorCopy = 0x1e03e0e0;        // v0 = v0
constexpr u32 kVectorCopyIf = 0x1a00c000;      // if (p0) v0 = v0
constexpr u32 kVectorCopyUnless = 0x1a20c000;  // if (!p0) v0 = v0
constexpr u32 kGather = 0x2f00c000;            // vtmp.w = vgather(r0, m0, v0.w).w
constexpr u32 kStoreGathered = 0x2820c022;     // vmem(r0) = vtmp.new
constexpr u32 kDeallocReturn = 0x961ec01e;
constexpr u32 kThreeRegisters = 0x001f1f1f;
constexpr u32 kGatherRegisters = 0x001f201f;

constexpr u32 extender(u32 value) { return field(value, 31, 20) << 16 | kNotLast | field(value, 19, 6); }

Code followed_by(Code words, u32 last) {
    words.push_back(last);
    return as_packet(std::move(words));
}

// What may come before an instruction in its packet.
Code random_company(const std::string& opcode, Random& random) {
    if (opcode.ends_with(":VTMP")) return {kGather | (random.word() & kGatherRegisters)};
    const bool is_vector = opcode.starts_with("V6_");
    const bool may_use_new = opcode.find("new") != std::string::npos || opcode.find("jumpnv") != std::string::npos;
    Code words;
    if (may_use_new && random.below(4) != 0) words.push_back(kCopyP1ToP0);
    if (may_use_new && random.below(4) != 0) {
        words.push_back((is_vector ? kVectorAdd : kScalarAdd) | (random.word() & kThreeRegisters));
    }
    if (!is_vector && random.below(2) != 0) {
        words.push_back(extender(random.pick(std::array{kArenaAddress + 256, random.word(), 0U})));
    }
    return words;
}

}  // namespace

Code as_packet(Code words) {
    for (size_t i = 0; i + 1 < words.size(); ++i) words[i] = (words[i] & ~kParseBits) | kNotLast;
    return words;
}

// From random words, walks to neighbours one bit away; then two, for as long as the simulator knows other opcodes.
Encodings::Encodings() {
    Random random(1);
    // Its registers are fixed, so no walk would stumble on it.
    try_word(kDeallocReturn);
    for (int i = 0; i < 20'000; ++i)
        try_word((random.word() & (random.word() | 0xffe00000) & ~kParseBits) | (i % 8 ? kParseBits : 0));

    const auto is_complete = [this] {
        return std::ranges::all_of(isa::Table::of(kOracleChip).definitions(),
                                   [this](const auto& entry) { return words_.contains(entry.first); });
    };
    for (size_t near = 0, far = 0; far < found_.size() && !is_complete(); ++far) {
        for (; near < found_.size(); ++near) {
            for (int bit = 0; bit < 32; ++bit) try_word(found_[near] ^ 1U << bit);
        }
        for (int bit = 0; bit < 32; ++bit) {
            for (int other = 0; other < bit; ++other) try_word(found_[far] ^ 1U << bit ^ 1U << other);
        }
    }
}

void Encodings::try_word(u32 word) {
    static const Code kCompanies[] = {
        {}, {kCopyP1ToP0, kScalarAdd | 9}, {kVectorAdd | 9}, {kGather}, {kCopyP1ToP0, kScalarAdd | 9, extender(0)}};
    const bool is_duplex = (word & kParseBits) == 0;
    const bool is_extender = field(word, 31, 28) == 0;
    if (!is_duplex && (is_extender || (word & kParseBits) != kParseBits)) return;
    for (const Code& company : kCompanies) {
        const auto packet = decode(followed_by(company, word));
        if (!packet || packet->instructions.empty()) continue;
        for (const isa::Instruction& instruction : std::span(packet->instructions).last(is_duplex ? 2 : 1)) {
            if (words_.emplace(instruction.name, word).second) found_.push_back(word);
        }
        // Only these turn into other opcodes in other company.
        const std::string& name = packet->instructions.back().name;
        if (name.find("gp") == std::string::npos && !name.starts_with("V6_vS32b_new")) return;
    }
}

bool Encodings::holds(const Code& code, const std::string& opcode) {
    const auto packet = decode(code);
    return packet && packet->size == 4 * code.size() &&
           std::ranges::count(packet->instructions, opcode, &isa::Instruction::name) != 0;
}

// LLVM overlooks some bits that must be zero, such as the lowest of a register pair's number.
void Encodings::clear_ignored_bits(Code& code) {
    const auto original = decode(code);
    for (u32 bits = code.back() & ~kParseBits; original && bits != 0; bits &= bits - 1) {
        const u32 bit = bits & -bits;
        code.back() ^= bit;
        const auto changed = decode(code);
        if (!changed || changed->instructions != original->instructions) code.back() ^= bit;
    }
}

Code Encodings::sample(const std::string& opcode, Random& random) {
    if (!words_.contains(opcode)) return {};
    Code code = followed_by(random_company(opcode, random), words_.at(opcode));
    // The word that was found may name a predicate or a producer that this company lacks.
    for (int bit = 0; bit < 32 && !holds(code, opcode); ++bit) {
        Code changed = code;
        changed.back() ^= 1U << bit;
        if (holds(changed, opcode)) code = changed;
    }
    if (!holds(code, opcode)) return {};

    const u32 flips = random.word() & ~kParseBits;
    for (int bit = 0; bit < 32; ++bit) {
        const u32 flip = flips & 1U << bit;
        code.back() ^= flip;
        if (flip && !holds(code, opcode)) code.back() ^= flip;
    }

    clear_ignored_bits(code);

    if (opcode.starts_with("V6_vgather")) return followed_by(code, kStoreGathered | random.below(32) << 16);
    if (opcode.find("_tmp") != std::string::npos || opcode.find("_cur") != std::string::npos) {
        // What a cancelled load forwards is not defined, so the consumer is cancelled with it.
        u32 copy = kVectorCopy;
        if (opcode.find("pred") != std::string::npos) {
            copy = (opcode.find("npred") == std::string::npos ? kVectorCopyIf : kVectorCopyUnless) |
                   field(code.back(), 12, 11) << 5;
        }
        code.insert(code.begin(), copy | (code.back() & 31) << 8 | random.below(32));
    }
    return as_packet(code);
}

void Encodings::aim(Code& code, Random& random) {
    // A target is the operand that moves with the packet.
    const auto here = decode(code, 0);
    const auto there = decode(code, 4096);
    if (!here || !there || here->instructions.empty()) return;
    const isa::Instruction& last = here->instructions.back();
    const auto target = std::ranges::mismatch(last.operands, there->instructions.back().operands, {},
                                              &isa::Operand::value, &isa::Operand::value)
                            .in1;
    if (target == last.operands.end()) return;

    const u32 wanted = 4 * (code.size() + 1 + random.below(kLandingPackets));
    const auto wrong_bits = [&] {
        const auto packet = decode(code);
        if (!packet || packet->instructions.empty() || packet->instructions.back().name != last.name) return 33;
        return std::popcount(packet->instructions.back().operands[target - last.operands.begin()].value ^ wanted);
    };
    for (int bit = 0, fewest = wrong_bits(); bit < 32; ++bit) {
        code.back() ^= 1U << bit;
        const int wrong = wrong_bits();
        if (wrong >= fewest) code.back() ^= 1U << bit;
        fewest = std::min(fewest, wrong);
    }
}

}  // namespace sim::test
