#include "operands.h"

#include "sim/isa/lanes.h"

namespace sim::test {
namespace {

constexpr u32 kEdges[] = {
    0,          1,          0xffffffff, 0x80000000, 0x7fffffff, 0x80008000, 0x7fff7fff, 0x00008000,
    0x0000ffff, 0xffff0000, 0x80808080, 0x7f7f7f7f, 0x00ff00ff, 0x7f800000, 0xff800000, 0x7fc00000,
    0x00800000, 0x007fffff, 0x3f800000, 0x3f000000, 0xbf000000, 0x4f000000, 0x4f800000, 0x5f000000,
    0x7ff00000, 0xfff00000, 0x3ff00000, 0x41e00000, 0x43e00000, 0x00100000, 0x7f7fffff, 0x7fefffff,
};

u32 number(Random& random) {
    switch (random.below(8)) {
    case 0:
    case 1: return random.pick(kEdges);
    case 2: return random.below(140) - 70;
    case 3: return static_cast<s32>(random.word()) >> random.below(32);
    case 4: return isa::join<u16>(random.pick(kEdges), random.below(40) - 20);
    // A float, or the top of a double, of a size that integers can hold.
    case 5: return (random.word() & 0x83ffffff) + 0x3f000000;
    default: return random.word();
    }
}

u32 pointer(Random& random) { return kArenaAddress + (random.below(kArenaSize) & ~0U << random.below(6)); }

u32 address_or_offset(Random& random, const Hints& hints) {
    const u32 target = pointer(random);
    switch (random.below(9)) {
    case 0: return random.below(16) * 8;
    case 1: return random.below(kArenaSize / 2) | 3;
    case 2: return hints.landing_address + 4 * random.below(kLandingPackets);
    case 3: return kArenaAddress | __builtin_bitreverse16(target);
    case 4:
    case 5: return target - random.pick(hints.immediates);
    case 6: return target - random.pick(hints.immediates) * kVectorSize;
    default: return target;
    }
}

}  // namespace

void Hints::learn_from(const isa::Instruction& instruction) {
    const std::string& name = instruction.name;
    const bool has_offsets = name.starts_with("V6_vgather") || name.starts_with("V6_vscatter");
    for (const isa::Operand& operand : instruction.operands) {
        if (operand.kind == isa::Operand::Kind::immediate) immediates.push_back(operand.value);
        if (operand.kind == isa::Operand::Kind::vector && has_offsets) offset_vectors.push_back(operand.value);
    }
    if (name.starts_with("V6_vscatter")) offset_vectors.pop_back();
    if (has_offsets)
        offset_mask = name.find("mhw") != std::string::npos  ? 0x1fe
                      : name.find("mh") != std::string::npos ? 0x01fe01fe
                                                             : 0x1fc;
    if (name == "F2_sffma_sc") normal_register = instruction.operands[0].value;
    uses_gp |= name.ends_with("gp");
}

void randomise_data(State& state, Random& random, const Hints& hints, bool uses_vectors) {
    for (u32& word : state.arena) word = random.word();
    if (!uses_vectors) return;
    for (Vector<u32>& vector : state.v) {
        const bool resembles_other = random.below(4) == 0;
        const Vector<u32>& other = random.pick(state.v);
        for (size_t i = 0; i < vector.size(); ++i)
            vector[i] = resembles_other && random.below(2) ? other[i] : number(random);
    }
    for (const u32 offsets : hints.offset_vectors) {
        for (u32& word : state.v[offsets]) word = random.word() & hints.offset_mask;
    }
    for (Vector<u32>& mask : state.q) {
        for (u32& word : mask) word = (random.word() & 0x01010101) * 0xff;
    }
}

void randomise_registers(State& state, Random& random, const Hints& hints, bool as_addresses) {
    const u32 shared = number(random);
    const auto value = [&] {
        if (as_addresses) return address_or_offset(random, hints);
        const u32 style = random.below(8);
        return style == 0 ? shared : style == 1 ? random.pick(hints.immediates) + random.below(3) - 1 : number(random);
    };
    for (u32& word : state.r) word = value();
    for (const u32 number : kControlRegisters) state.c[number] = value();
    state.c[kPredicates] = random.word() | (random.below(4) == 0 ? 0xff00ff00 : 0);
    state.c[kUsr] = 0;

    state.c[kGp] &= hints.uses_gp ? ~63U : 0;
    if (hints.offset_mask != 0) {
        for (u32& word : state.r) word &= ~(kVectorSize - 1);
        state.c[kM0] = state.c[kM1] = 0x1ff;
    }
    if (hints.normal_register) state.r[*hints.normal_register] |= 1 << 23;
    state.c[kUgp] = state.r[kLr];
    // Saved return addresses.
    for (size_t i = 1; as_addresses && i < state.arena.size(); i += 8) state.arena[i] = hints.landing_address + 4;
}

}  // namespace sim::test
