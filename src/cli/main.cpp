#include <fmt/core.h>

#include <CLI/CLI.hpp>

#include "cli/exec.h"

int main(int argc, char** argv) {
    using namespace basalt::cli;

    constexpr const char* kUsage = "basalt exec [--chip CHIP] [--stats FILE] -- PROGRAM [ARGUMENT...]";
    CLI::App app("Runs ggml programs on Qualcomm's Hexagon NPU, or on a simulation of it.", "basalt");
    app.set_version_flag("--version", BASALT_VERSION);
    app.require_subcommand(1);

    ExecRequest request;
    CLI::App* exec = app.add_subcommand("exec", "Run a ggml program with the backend loaded");
    exec->footer(kUsage);
    exec->add_option("--chip", request.chip, "Simulate this chip, even if there is an NPU")
        ->check(CLI::IsMember(chip_names()));
    exec->add_option("--stats", request.stats_file, "Write the run's counters to this file, as JSON");

    // The program's arguments never pass through our parser, which would interpret some of them.
    char** const end = argv + argc;
    char** const dashes = std::find(argv, end, std::string_view("--"));
    if (dashes != end) request.command.assign(dashes + 1, end);

    try {
        app.parse(static_cast<int>(dashes - argv), argv);
        if (request.command.empty()) throw CLI::RequiredError("A program, after --,");
        return run(request);
    } catch (const CLI::Success& help) {
        return app.exit(help);
    } catch (const CLI::ParseError& error) {
        fmt::print(stderr, "basalt: {}. Usage: {}\n", error.what(), kUsage);
        return kUsageError;
    } catch (const std::exception& error) {
        fmt::print(stderr, "basalt: {}\n", error.what());
        return kOwnFailure;
    }
}
