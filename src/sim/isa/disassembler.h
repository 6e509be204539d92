// LLVM's Hexagon disassembler, behind plain types.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sim/chip.h"

namespace sim::isa {

struct Operand {
    enum class Kind : u8 { immediate, general, general_pair, predicate, control, control_pair, vector, mask, other };

    Kind kind;
    u32 value;  // the immediate, or the number of the register (the lower of a pair)

    bool operator==(const Operand&) const = default;
};

struct Instruction {
    // LLVM's name, with ":REGISTER" appended if an operand is more than storage, as P3_0 and UTIMER are.
    std::string name;
    // Results first. Extenders are applied, branch targets are absolute, and a vector pair is two operands.
    std::vector<Operand> operands;

    bool operator==(const Instruction&) const = default;
};

struct Packet {
    u32 address;
    u32 size;
    bool ends_loop0;
    bool ends_loop1;
    std::vector<Instruction> instructions;  // highest slot first; a duplex is two
};

class Disassembler {
public:
    explicit Disassembler(const Chip& chip);
    ~Disassembler();

    // Decodes the packet at the start of `words`, if it is a valid one.
    std::optional<Packet> decode(std::span<const u32> words, u32 address);

private:
    struct Llvm;

    const Chip& chip_;
    std::unique_ptr<Llvm> llvm_;
    u32 packets_decoded_ = 0;
};

// The number of words in the packet at the start of `words`, by their parse bits alone.
size_t packet_length(std::span<const u32> words);

}  // namespace sim::isa
