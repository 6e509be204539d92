// Turns a packet, whose instructions act at once, into ops that run one after another.
#pragma once

#include <vector>

#include "sim/isa/disassembler.h"
#include "sim/isa/table.h"

namespace sim::isa {

struct Translation {
    std::vector<Op> ops;
    bool uses_hvx = false;
    bool ends_block = false;
};

// Faults on an instruction that is unknown or forbidden.
Translation translate(const Packet& packet, const Table& table);

}  // namespace sim::isa
