#include "sim/driver/settings.h"

#include <fmt/core.h>

#include <charconv>
#include <cstdlib>
#include <fstream>
#include <stdexcept>

namespace sim {
namespace {

constexpr u32 kSmallestVtcmKib = 64;
constexpr u32 kSmallestPageKib = 4;

std::string text(const char* name) {
    const char* value = std::getenv(name);
    return value ? value : "";
}

[[noreturn]] void refuse(const char* name, std::string_view remedy) {
    throw std::invalid_argument(fmt::format("{}={} is not valid: {}", name, text(name), remedy));
}

std::optional<u32> number(const char* name, u32 lowest, u32 highest) {
    const std::string digits = text(name);
    if (digits.empty()) return std::nullopt;
    u32 value = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
    if (error != std::errc() || *end != '\0' || value < lowest || value > highest) {
        refuse(name, fmt::format("use a whole number from {} to {}", lowest, highest));
    }
    return value;
}

Chip chosen_chip(Chip chip) {
    if (const std::string name = text("GGML_HEXAGON_SIM"); !name.empty()) {
        std::string names;
        for (const Chip& known : kChips) names.append(names.empty() ? "" : ", ").append(known.name);
        if (!find_chip(name)) refuse("GGML_HEXAGON_SIM", "use one of " + names);
        chip = *find_chip(name);
    }
    if (const auto kib = number("BASALT_SIM_VTCM_KB", kSmallestVtcmKib, chip.vtcm_size >> 10)) {
        chip.vtcm_size = chip.vtcm_page_size = *kib << 10;
    }
    if (const auto kib = number("BASALT_SIM_VTCM_PAGE_KB", kSmallestPageKib, chip.vtcm_size >> 10)) {
        chip.vtcm_page_size = *kib << 10;
        if (chip.vtcm_size % chip.vtcm_page_size != 0) {
            refuse("BASALT_SIM_VTCM_PAGE_KB", fmt::format("use a divisor of {}", chip.vtcm_size >> 10));
        }
    }
    return chip;
}

}  // namespace

Settings Settings::from_environment() {
    Settings settings;
    settings.chip = chosen_chip(settings.chip);
    for (const char* name : {"ADSP_LIBRARY_PATH", "DSP_LIBRARY_PATH"}) {
        if (!text(name).empty()) settings.library_path = text(name);
    }
    settings.allows_extended_mappings = number("BASALT_SIM_NO_EXTENDED", 0, 1) != 1U;
    settings.seed = number("BASALT_SIM_SEED", 0, ~0U);
    settings.is_profiling = number("BASALT_SIM_PROFILE", 0, 1) == 1U;
    settings.dump_folder = text("BASALT_SIM_DUMP");
    settings.journal_file = text("BASALT_JOURNAL");
    if (!settings.journal_file.empty() && !std::ofstream(settings.journal_file, std::ios::app)) {
        refuse("BASALT_JOURNAL", "name a file that can be written");
    }
    return settings;
}

}  // namespace sim
