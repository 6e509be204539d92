#pragma once

#include <cstdint>
#include <string_view>

namespace basalt::backend {

// basalt.h says what each counts.
struct Counters {
    int64_t graphs = 0;
    int64_t npu_nodes = 0;
    int64_t repacked_matmuls = 0;
    int64_t extended_operands = 0;
    int64_t cpu_fallbacks = 0;

    [[nodiscard]] int64_t named(std::string_view name) const;
    void add(const Counters& more);

    // Appends a line of JSON to the file that BASALT_JOURNAL names, if any. `basalt exec --stats` sums these.
    void append_to_journal() const;
};

}  // namespace basalt::backend
