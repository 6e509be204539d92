#pragma once

#include <fstream>
#include <string>

namespace basalt::cli {

// The simulator and the backend append a line of counters to a journal after each call and each graph, so the totals
// cover every process that the program starts, however it ends.
class Stats {
public:
    // Fails now, and not after a long run, if the file cannot be written.
    explicit Stats(const std::string& file);
    ~Stats();
    Stats(const Stats&) = delete;
    Stats& operator=(const Stats&) = delete;

    [[nodiscard]] const std::string& journal() const { return journal_; }

    // `chip` is empty for a real NPU.
    void write(const std::string& chip);

private:
    std::string name_;
    std::ofstream file_;
    std::string journal_;
};

}  // namespace basalt::cli
