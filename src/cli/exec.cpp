#include "cli/exec.h"

#include <fmt/format.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <filesystem>

#include "cli/stats.h"
#include "rpc/driver.h"
#include "wire/chip.h"

namespace basalt::cli {
namespace {

constexpr const char* kDefaultChip = "v75";

bool has_npu(const std::filesystem::path& library_folder) {
    try {
        return rpc::Driver::system(library_folder).chip_version() != 0;
    } catch (const rpc::Error&) {
        return false;
    }
}

// Returns the chip to simulate, or nothing if the NPU is real.
std::string choose_chip(const ExecRequest& request, const std::filesystem::path& library_folder) {
    if (!request.chip.empty()) return request.chip;
    if (const char* asked = std::getenv("GGML_HEXAGON_SIM"); asked != nullptr && *asked != '\0') return asked;
    return has_npu(library_folder) ? "" : kDefaultChip;
}

void append_to(const char* variable, const std::string& item) {
    const char* list = std::getenv(variable);
    setenv(variable, (list != nullptr && *list != '\0' ? fmt::format("{}:{}", list, item) : item).c_str(), 1);
}

// Returns only if the program could not be started.
int become(std::vector<std::string> command) {
    std::vector<char*> arguments;
    arguments.reserve(command.size() + 1);
    for (std::string& word : command) arguments.push_back(word.data());
    arguments.push_back(nullptr);
    execvp(arguments[0], arguments.data());
    const int error = errno;
    fmt::print(stderr, "basalt: cannot run {:?}: {}\n", command[0], std::strerror(error));
    return error == ENOENT ? kNotFound : kCannotRun;
}

pid_t child = 0;

int run_and_wait(const std::vector<std::string>& command) {
    child = fork();
    if (child < 0) throw std::system_error(errno, std::generic_category(), "cannot start a process");
    if (child == 0) _exit(become(command));

    // The terminal interrupts the program itself. We stay to write its counters.
    std::signal(SIGINT, SIG_IGN);
    std::signal(SIGQUIT, SIG_IGN);
    for (const int passed_on : {SIGTERM, SIGHUP}) std::signal(passed_on, [](int number) { kill(child, number); });
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

}  // namespace

std::vector<std::string> chip_names() {
    std::vector<std::string> names;
    names.reserve(wire::kChips.size());
    for (const wire::Chip& chip : wire::kChips) names.push_back(fmt::format("v{}", chip.version));
    return names;
}

int run(const ExecRequest& request) {
    const auto library_folder = std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path() / "lib";
    const auto plugin = library_folder / "libggml-hexagon.so";
    if (!exists(plugin))
        throw std::runtime_error(fmt::format("{:?} is missing. Build it with `make build`.", plugin.string()));
    setenv("GGML_BACKEND_PATH", plugin.c_str(), 1);
    // In two parts, because a path in LD_PRELOAD cannot hold a space.
    append_to("LD_LIBRARY_PATH", library_folder / "basalt-preload");
    append_to("LD_PRELOAD", "libbasalt-preload.so");

    const std::string chip = choose_chip(request, library_folder);
    if (!chip.empty()) setenv("GGML_HEXAGON_SIM", chip.c_str(), 1);
    // The plugin explains a bad name from the environment.
    if (std::ranges::count(chip_names(), chip) > 0) fmt::print(stderr, "basalt: simulating a Hexagon {} NPU\n", chip);
    if (request.stats_file.empty()) return become(request.command);

    Stats stats(request.stats_file);
    setenv("BASALT_JOURNAL", stats.journal().c_str(), 1);
    const int status = run_and_wait(request.command);
    stats.write(chip);
    return status;
}

}  // namespace basalt::cli
