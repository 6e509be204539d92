#include "cli/stats.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <nlohmann/json.hpp>

namespace basalt::cli {
namespace {

using Json = nlohmann::ordered_json;
using Counts = std::map<std::string, uint64_t>;

constexpr std::array kSimulatorCounters{"cycles",    "packets",           "wait_packets",
                                        "dma_bytes", "vtcm_scalar_loads", "hmx_tiles"};
constexpr std::array kBackendCounters{"graphs", "npu_nodes", "repacked_matmuls", "extended_operands", "cpu_fallbacks"};

uint64_t median(std::vector<Counts>& graphs, const std::string& name) {
    if (graphs.empty()) return 0;
    const auto middle = graphs.begin() + static_cast<ptrdiff_t>((graphs.size() - 1) / 2);
    std::nth_element(graphs.begin(), middle, graphs.end(), [&](Counts& a, Counts& b) { return a[name] < b[name]; });
    return (*middle)[name];
}

std::system_error failure(const std::string& what, const std::string& path) {
    return {errno, std::generic_category(), fmt::format("cannot {} {:?}", what, path)};
}

}  // namespace

Stats::Stats(const std::string& file)
    : name_(file), journal_(absolute(std::filesystem::temp_directory_path()) / "basalt-journal-XXXXXX") {
    file_.open(file);
    if (!file_) throw failure("write", file);
    const int descriptor = mkstemp(journal_.data());
    if (descriptor < 0) throw failure("create", journal_);
    close(descriptor);
}

Stats::~Stats() { unlink(journal_.c_str()); }

void Stats::write(const std::string& chip) {
    Counts totals;
    Counts since_last_graph;
    std::vector<Counts> graphs;
    std::ifstream journal(journal_);
    for (std::string line; std::getline(journal, line);) {
        // A program that was killed may have left half a line.
        const Json entry = Json::parse(line, nullptr, false);
        if (!entry.is_object()) continue;
        for (const auto& [name, value] : entry.items()) {
            totals[name] += value.get<uint64_t>();
            since_last_graph[name] += value.get<uint64_t>();
        }
        if (entry.contains("graphs")) graphs.push_back(std::exchange(since_last_graph, {}));
    }

    const bool simulated = !chip.empty();
    Json stats{{"simulated_chip", simulated ? Json(chip) : Json()}};
    for (const char* name : kSimulatorCounters) stats[name] = simulated ? Json(totals[name]) : Json();
    for (const char* name : kBackendCounters) stats[name] = totals[name];
    for (const char* name : {"packets", "dma_bytes"}) {
        stats["median_graph"][name] = simulated ? Json(median(graphs, name)) : Json();
    }
    if (!(file_ << stats.dump(2, ' ', false, Json::error_handler_t::replace) << '\n' << std::flush))
        throw failure("write", name_);
}

}  // namespace basalt::cli
