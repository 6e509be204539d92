#include "backend/options.h"

#include <dlfcn.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <string_view>

#include "backend/log.h"
#include "wire/chip.h"

namespace basalt::backend {
namespace {

using Text = std::string_view;

constexpr uint64_t kMegabyte = 1 << 20;

// Says what a good value is.
struct Expected : std::invalid_argument {
    using std::invalid_argument::invalid_argument;
};

std::optional<uint64_t> whole_number(Text text) {
    uint32_t value = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
    return error == std::errc{} && end == text.end() ? std::optional<uint64_t>(value) : std::nullopt;
}

uint32_t number(Text text, uint32_t most) {
    const auto value = whole_number(text);
    if (!value || *value > most) throw Expected("a whole number from 0 to " + std::to_string(most));
    return *value;
}

// 0 stands for the default.
uint64_t size(Text text, uint64_t least) {
    const size_t unit = text.empty() ? Text::npos : Text("KkMmGg").find(text.back());
    const auto value = whole_number(unit == Text::npos ? text : text.substr(0, text.size() - 1));
    const uint64_t bytes = value.value_or(0) << (unit == Text::npos ? 20 : 10 * (unit / 2 + 1));
    if (!value || (bytes != 0 && bytes < least)) {
        throw Expected("a size of " + std::to_string(least >> 10) + "K or more, in megabytes or ending in K, M or G");
    }
    return bytes;
}

// Of a list with commas, whose items may be empty.
std::optional<uint64_t> least_size(Text list) {
    std::optional<uint64_t> least;
    for (size_t start = 0; (start = list.find_first_not_of(", ", start)) != Text::npos;) {
        const Text item = list.substr(start, list.find_first_of(", ", start) - start);
        if (const uint64_t bytes = size(item, kMegabyte)) least = std::min(least.value_or(bytes), bytes);
        start += item.size();
    }
    return least;
}

uint32_t chip_version(Text text) {
    std::string known;
    for (const wire::Chip& chip : wire::kChips) {
        const std::string name = 'v' + std::to_string(chip.version);
        if (text == name) return chip.version;
        known += (known.empty() ? "one of " : ", ") + name;
    }
    throw Expected(known);
}

// The other backend takes 75 and V75 too.
std::string with_v(Text text) { return 'v' + std::string(text.substr(text[0] == 'v' || text[0] == 'V' ? 1 : 0)); }

std::regex pattern(Text text) {
    // std::regex recurses over its pattern.
    if (text.size() > 4096) throw Expected("at most 4096 characters");
    try {
        return {text.begin(), text.end(), std::regex::icase};
    } catch (const std::regex_error&) {
        throw Expected("a regular expression over op names, such as 'ROPE|SOFT_MAX'");
    }
}

struct Variable {
    const char* suffix;
    void (*read)(Options&, Text);
    bool essential = false;
};

constexpr std::array kVariables{
    Variable{"ARCH", [](Options& o, Text t) { o.chip_version = chip_version(with_v(t)); }, true},
    Variable{"SIM", [](Options& o, Text t) { o.simulate = chip_version(t) != 0; }, true},
    Variable{"NHVX", [](Options& o, Text t) { o.limits.threads = number(t, 64); }},
    Variable{"VTCM_SIZE",
             [](Options& o, Text t) {
                 o.limits.vtcm_bytes = std::min<uint64_t>(size(t, wire::kLeastVtcmShare), UINT32_MAX);
             }},
    Variable{"VMEM",
             [](Options& o, Text t) {
                 if (const uint64_t bytes = size(t, kMegabyte)) o.mapping_budget = bytes;
             }},
    Variable{"MBUF", [](Options& o, Text t) { o.max_buffer_bytes = least_size(t).value_or(o.max_buffer_bytes); }},
    Variable{"DMA64", [](Options& o, Text t) { o.extended = static_cast<Extended>(number(t, 2)); }},
    Variable{"OPFILTER", [](Options& o, Text t) { o.cpu_ops = pattern(t); }},
    Variable{"MM_SELECT", [](Options& o, Text t) { o.matmul_on_cpu = number(t, 3) == 0; }},
    Variable{"FA_SELECT", [](Options& o, Text t) { o.attention_on_cpu = number(t, 3) == 0; }},
    Variable{"VERBOSE", [](Options& o, Text t) { o.verbose = number(t, 9) > 0; }},
};

// People have these in their scripts for llama.cpp's own Hexagon backend.
constexpr std::array kWithoutEffect{"DEVICES",    "NDEV",          "NHMX",      "OPFUSION",   "PROFILE",
                                    "POWER_MODE", "HOSTBUF",       "RT_REPACK", "OPBATCH",    "OPQUEUE",
                                    "OPPOLL",     "OPTRACE",       "ETM",       "GDN_SELECT", "LI_SELECT",
                                    "FA_SPLIT",   "FA_HEAD_SPLIT", "AR_SELECT", "AR_SCATTER"};

// Where the plugin itself lies.
std::filesystem::path own_folder() {
    Dl_info info{};
    dladdr(reinterpret_cast<void*>(&own_folder), &info);
    return weakly_canonical(std::filesystem::absolute(info.dli_fname)).parent_path();
}

std::string name_of(const char* suffix) { return std::string("GGML_HEXAGON_") + suffix; }

Text value_of(const char* suffix) {
    const char* value = std::getenv(name_of(suffix).c_str());
    return value != nullptr ? value : "";
}

}  // namespace

Options Options::from_environment() {
    Options options;
    options.library_folder = own_folder();
    for (const Variable& variable : kVariables) {
        const Text value = value_of(variable.suffix);
        try {
            if (!value.empty()) variable.read(options, value);
        } catch (const Expected& expected) {
            const std::string problem =
                name_of(variable.suffix) + " is " + quoted(value) + ", but must be " + expected.what();
            if (variable.essential) throw std::invalid_argument(problem);
            log(GGML_LOG_LEVEL_WARN, problem + ". Using the default.");
        }
    }

    std::string idle;
    for (const char* suffix : kWithoutEffect) {
        if (!value_of(suffix).empty()) idle += (idle.empty() ? "" : ", ") + name_of(suffix);
    }
    if (!idle.empty()) log(GGML_LOG_LEVEL_WARN, "set, but without effect in this backend: " + idle);
    return options;
}

}  // namespace basalt::backend
