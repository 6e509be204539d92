#include "sim/os/system_calls.h"

#include <algorithm>

namespace sim {

const SystemCalls& SystemCalls::instance() {
    // Never destroyed: the host may call in from its own static destructors.
    static const SystemCalls* const calls = [] {
        auto* all = new SystemCalls;
        for (const auto define : {define_c_library, define_logging, define_resources, define_threads}) define(*all);
        return all;
    }();
    return *calls;
}

void SystemCalls::add(std::string_view name, Handler handler, u32 first_architecture) {
    entries_.push_back({std::string(name), handler, first_architecture});
}

std::optional<u32> SystemCalls::find(std::string_view name, const Chip& chip) const {
    const auto found = std::ranges::find(entries_, name, &Entry::name);
    if (found == entries_.end() || found->first_architecture > chip.architecture) return std::nullopt;
    return found - entries_.begin();
}

}  // namespace sim
