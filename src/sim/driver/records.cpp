#include "sim/driver/records.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

namespace sim {

void Records::append_to_journal(const std::string& file, const Counters& before) const {
    std::string line;
    for (const auto& [name, counter] : kCounterNames) {
        line += fmt::format("{}\"{}\":{}", line.empty() ? '{' : ',', name, counters.*counter - before.*counter);
    }
    line += "}\n";

    // One write, so that the lines of several processes never mix.
    const int journal = open(file.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
    const bool is_written = journal >= 0 && write(journal, line.data(), line.size()) == std::ssize(line);
    if (journal >= 0) close(journal);
    if (!is_written) report("cannot append to the journal " + file);
}

std::string Records::profile() const {
    std::multimap<s64, std::string_view, std::greater<>> ranking;
    for (const auto& [function, packets] : packets_by_function) {
        if (packets > 0) ranking.emplace(packets, function);
    }
    std::string table = "basalt-sim: working packets by function\n";
    for (const auto& [packets, function] : ranking) {
        table += fmt::format("{:>14} {:5.1f}% {}\n", packets, 100.0 * packets / counters.packets, function);
    }
    return table;
}

}  // namespace sim
