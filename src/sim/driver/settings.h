// What the environment asks of the simulator.
#pragma once

#include <optional>
#include <string>

#include "sim/chip.h"

namespace sim {

struct Settings {
    Chip chip = *find_chip("v75");
    bool allows_extended_mappings = true;  // older drivers do not
    std::string library_path = ".";        // folders, with ';' between them
    std::optional<u32> seed;
    bool is_profiling = false;
    std::string journal_file;
    std::string dump_folder;

    // Throws std::invalid_argument, with a message for the user.
    static Settings from_environment();
};

}  // namespace sim
