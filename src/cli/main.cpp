#include <fmt/core.h>

#include <CLI/CLI.hpp>

#include "cli/exec.h"

int main(int argc, char** argv) {
    using namespace basalt::cli;

    CLI::App app("Runs ggml programs on Qualcomm's Hexagon NPU, or on a simulation of it.", "basalt");
    app.set_version_flag("--version", BASALT_VERSION);
    app.require_subcommand(1);

    ExecRequest request;
    CLI::App* exec = app.add_subcommand("exec", "Run a ggml program with the backend loaded: basalt exec [OPTIONS] -- PROGRAM [ARGUMENT...]");
    exec->add_option("--chip", request.chip, "Simulate this chip, even if there is an NPU")->check(CLI::IsMember(chip_names()));
    exec->add_option("--stats", request.stats_file, "Write the run's counters to this file, as JSON");
    exec->add_option("program", request.command, "The program and its arguments")->required();
    exec->positionals_at_end();

    try {
        app.parse(argc, argv);
        return run(request);
    } catch (const CLI::Success& help) {
        return app.exit(help);
    } catch (const CLI::ParseError& error) {
        fmt::print(stderr, "basalt: {}. See `basalt {}--help`.\n", error.what(), exec->parsed() ? "exec " : "");
        return kUsageError;
    } catch (const std::exception& error) {
        fmt::print(stderr, "basalt: {}\n", error.what());
        return kOwnFailure;
    }
}
