// What the simulator tells the outside world, apart from results.
#pragma once

#include <functional>
#include <map>
#include <string>

#include "sim/timing/counters.h"

namespace sim {

struct Records {
    Counters counters;
    std::map<std::string, s64> packets_by_function;
    std::function<void(const std::string& text)> report;

    // Appends one JSON line: how far the counters have moved since `before`.
    void append_to_journal(const std::string& file, const Counters& before) const;

    // A table of functions, the busiest first.
    std::string profile() const;
};

}  // namespace sim
