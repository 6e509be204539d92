// The chips that we ship a DSP library for.
#pragma once

#include <array>
#include <cstdint>

namespace basalt::wire {

struct Chip {
    uint32_t version;     // 75 for v75
    uint32_t mapped_mib;  // how much one session can map into its 32-bit address space
    bool extended_addresses = false;
};

inline constexpr std::array kChips{
    Chip{.version = 73, .mapped_mib = 3000},
    Chip{.version = 75, .mapped_mib = 3200},
    Chip{.version = 79, .mapped_mib = 3200},
    Chip{.version = 81, .mapped_mib = 3200, .extended_addresses = true},
};

}  // namespace basalt::wire
