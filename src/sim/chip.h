// What differs between the simulated chips.
#pragma once

#include <array>
#include <string_view>

#include "sim/types.h"

namespace sim {

struct Chip {
    std::string_view name;
    u32 architecture;  // BCD, as ELF flags and the capability query give it
    u32 clock_mhz;
    u32 hvx_contexts;
    u32 mapping_budget_mib;
    u32 vtcm_size = 8 << 20;
    u32 vtcm_page_size = 8 << 20;

    bool has_wide_dma() const { return architecture >= 0x75; }
    bool has_hidden_qfloat_bits() const { return architecture >= 0x79; }
    bool has_extended_addresses() const { return architecture >= 0x81; }
};

inline constexpr std::array kChips = {
    Chip{.name = "v73", .architecture = 0x73, .clock_mhz = 1480, .hvx_contexts = 4, .mapping_budget_mib = 3000},
    Chip{.name = "v75", .architecture = 0x75, .clock_mhz = 1930, .hvx_contexts = 4, .mapping_budget_mib = 3200},
    Chip{.name = "v79", .architecture = 0x79, .clock_mhz = 2110, .hvx_contexts = 6, .mapping_budget_mib = 3200},
    Chip{.name = "v81", .architecture = 0x81, .clock_mhz = 1700, .hvx_contexts = 8, .mapping_budget_mib = 3200},
};

constexpr const Chip* find_chip(std::string_view name) {
    for (const Chip& chip : kChips) {
        if (chip.name == name) return &chip;
    }
    return nullptr;
}

}  // namespace sim
