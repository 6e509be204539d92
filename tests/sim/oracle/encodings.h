// Finds an encoding of every opcode by asking the disassembler, so that the tests need no table of their own.
#pragma once

#include <map>

#include "operands.h"

namespace sim::test {

class Encodings {
public:
    Encodings();

    // A packet with this opcode and random operands, with whatever else it needs to be valid:
    // an extender, the producer of a new value, or the consumer of a forwarded one. It may come out empty.
    Code sample(const std::string& opcode, Random& random);

    // Makes a PC-relative target in the packet's last word land just after the packet.
    void aim(Code& code, Random& random);

    std::optional<isa::Packet> decode(const Code& code, u32 address = 0) { return disassembler_.decode(code, address); }

private:
    bool holds(const Code& code, const std::string& opcode);
    void try_word(u32 word);
    void clear_ignored_bits(Code& code);

    isa::Disassembler disassembler_{kOracleChip};
    std::map<std::string, u32> words_;
    std::vector<u32> found_;
};

// Sets the parse bits that make these words one packet.
Code as_packet(Code words);

}  // namespace sim::test
