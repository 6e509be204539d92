// A Hexagon shared library, accepted only if the DSP's own loader would accept it.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "sim/chip.h"
#include "sim/types.h"

namespace sim {

struct LoadError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

// Addresses here count from the start of the image.
struct Library {
    struct Symbol {
        std::string name;
        u32 address;
        u32 size;
        bool is_defined;
        bool is_weak;
    };

    struct Relocation {
        u32 address;
        u32 symbol;  // an index into dynamic_symbols, or 0 for the start of the image
        u32 addend;
    };

    using Resolver = std::function<std::optional<u32>(std::string_view name)>;

    // Throws LoadError.
    static Library read(const std::string& path, const Chip& chip);

    // The image as it is at `base`. Throws LoadError if a strong import is missing.
    std::vector<u8> relocated(u32 base, const Resolver& resolve) const;
    const Symbol* find_export(std::string_view name) const;
    const Symbol* function_at(u32 address) const;

    std::string path;
    std::string file;
    std::vector<u8> image;
    u32 architecture = 0;
    u32 code_size = 0;
    u32 data_start = 0;
    std::vector<Symbol> dynamic_symbols;
    std::vector<Symbol> functions;  // by address
    std::vector<Relocation> relocations;
};

}  // namespace sim
