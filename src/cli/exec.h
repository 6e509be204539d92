#pragma once

#include <string>
#include <vector>

namespace basalt::cli {

// Our own exit statuses, as a shell or `env` would give them. Any other is the program's.
inline constexpr int kUsageError = 2;
inline constexpr int kOwnFailure = 125;
inline constexpr int kCannotRun = 126;
inline constexpr int kNotFound = 127;

struct ExecRequest {
    std::string chip;
    std::string stats_file;
    std::vector<std::string> command;
};

std::vector<std::string> chip_names();

int run(const ExecRequest& request);

}  // namespace basalt::cli
