// libcdsprpc.so as a program sees it. It reads its settings once, so each test runs in a process of its own.
#include <dlfcn.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <thread>

#include "device.h"
#include "text.h"

namespace sim::test {
namespace {

using namespace fastrpc;
using Environment = std::vector<std::pair<const char*, std::string>>;

template <class Result = int, class... Args>
Result call(const char* name, Args... args) {
    static void* const library = dlopen(DRIVER_LIBRARY, RTLD_NOW);
    return reinterpret_cast<Result (*)(Args...)>(dlsym(library, name))(args...);
}

// Runs the program in a child process, and expects it to exit normally after printing something that matches.
void expect_output(const Environment& environment, void (*program)(), const std::string& pattern) {
    const auto run = [&] {
        clearenv();
        setenv("ADSP_LIBRARY_PATH", settings_for("v73").library_path.c_str(), 1);
        for (const auto& [name, value] : environment) setenv(name, value.c_str(), 1);
        program();
        std::exit(0);
    };
    EXPECT_EXIT(run(), testing::ExitedWithCode(0), pattern);
}

u64 open_guest() {
    UnsignedProcess request = {kComputeDomain, 1};
    call("remote_session_control", kUnsignedProcess, &request, u32{sizeof(request)});
    u64 handle = 0;
    call("remote_handle64_open", guest_uri().c_str(), &handle);
    return handle;
}

int run(u64 handle, std::string_view scenario, u32 argument = 0, bool breaks_rule = false) {
    Request request = request_for(Library::read(guest_path("v73"), kChips[0]), scenario);
    request.arguments[0] = argument;
    request.breaks_rule = breaks_rule;
    std::vector<u32> reply(kReplyWords);
    Argument buffers[] = {{.buffer = {&request, sizeof(request)}}, {.buffer = {reply.data(), 4 * reply.size()}}};
    return call("remote_handle64_invoke", handle, kRunSignature, &buffers[0]);
}

void print_capabilities() {
    for (const u32 attribute : {kArchitecture, kHvxUnits, kVtcmPage, kVtcmPages}) {
        Capability query = {kComputeDomain, attribute, 0};
        const int status = call("remote_handle_control", kCapability, &query, u32{sizeof(query)});
        fmt::print(stderr, "{:x} ", status == 0 ? query.value : status);
    }
}

TEST(Exports, AnswerCapabilitiesBeforeAnyOpen) {
    expect_output({{"GGML_HEXAGON_SIM", "v73"}}, print_capabilities, "^73 4 800000 1 $");
    expect_output({{"GGML_HEXAGON_SIM", "v79"}}, print_capabilities, "^79 6 800000 1 $");
    expect_output({{"GGML_HEXAGON_SIM", "v81"}}, print_capabilities, "^81 8 800000 1 $");
    expect_output({{"GGML_HEXAGON_SIM", "v75"}, {"BASALT_SIM_VTCM_KB", "1024"}, {"BASALT_SIM_VTCM_PAGE_KB", "256"}},
                  print_capabilities, "^75 4 40000 4 $");
}

TEST(Exports, ExplainABadSettingOnce) {
    for (const auto& [name, value] : Environment{{"GGML_HEXAGON_SIM", "v99"},
                                                 {"BASALT_SIM_VTCM_KB", "9000"},
                                                 {"BASALT_SIM_VTCM_PAGE_KB", "100"},
                                                 {"BASALT_SIM_SEED", "1x"},
                                                 {"BASALT_SIM_PROFILE", "yes"},
                                                 {"BASALT_SIM_NO_EXTENDED", "2"},
                                                 {"BASALT_JOURNAL", "/"}}) {
        expect_output({{name, value}}, print_capabilities,
                      fmt::format("^basalt-sim: {}={} is not valid: [^\n]+\ne e e e $", name, value));
    }
}

TEST(Exports, PreferDspLibraryPath) {
    const TemporaryFolder empty;
    expect_output({{"DSP_LIBRARY_PATH", empty.path}}, [] { open_guest(); }, "cannot load libguest.so");
}

TEST(Exports, SendFaultsToTheReporter) {
    const auto program = [] {
        call<void>("basalt_sim_set_reporter", +[](const char* text) { fmt::print(stderr, "<{}>", text); });
        fmt::print(stderr, "{:x}", run(open_guest(), "read_null", 0, true));
    };
    expect_output({}, program, "^<basalt-sim: unmapped access[^<]*>4e$");
}

TEST(Exports, JournalEachCall) {
    const TemporaryFolder folder;
    const auto program = [] {
        run(open_guest(), "loop_over_packets", 77);
        fmt::print(stderr, "{}", call<u64>("basalt_sim_counter", "vtcm_scalar_loads"));
    };
    expect_output({{"BASALT_JOURNAL", folder.path / "journal"}}, program, "^77$");
    const std::string journal = read_file(folder.path / "journal");
    EXPECT_EQ(std::ranges::count(journal, '\n'), 2);
    EXPECT_TRUE(mentions(journal, {"}\n{\"cycles\":", ",\"packets\":",
                                   ",\"wait_packets\":0,\"dma_bytes\":0,\"vtcm_scalar_loads\":77,\"hmx_tiles\":0}\n"}));
}

TEST(Exports, PrintAProfileAtExit) {
    expect_output(
        {{"BASALT_SIM_PROFILE", "1"}}, [] { run(open_guest(), "loop_over_packets", 1000); },
        "by function\n +30[0-9][0-9] +9[0-9.]+% loop_over_packets\n");
}

TEST(Exports, ServeSeveralThreadsAndStaticDestructors) {
    const auto program = [] {
        static u64 handle;
        // Registered before the library is loaded, so it runs after the library's own destructors.
        std::atexit(
            [] { fmt::print(stderr, "{} {}", run(handle, "run_team", 2), call("remote_handle64_close", handle)); });
        handle = open_guest();
        const auto work = [] {
            for (int i = 0; i < 10; ++i) fmt::print(stderr, "{}", run(handle, "run_team", 2));
        };
        const std::jthread first(work);
        const std::jthread second(work);
    };
    expect_output({}, program, "^0{21} 0$");
}

size_t resident_pages() {
    size_t pages = 0;
    std::ifstream("/proc/self/statm") >> pages >> pages;
    return pages;
}

TEST(Exports, LeaveNothingBehindOfASession) {
    const auto program = [] {
        const auto use_sessions = [](int count) {
            for (int i = 0; i < count; ++i) {
                void* memory = call<void*>("rpcmem_alloc", 25, 1U, 300 << 20);
                std::memset(memory, 1, 64 << 10);
                const u64 handle = open_guest();
                run(handle, "run_team", 1);
                run(handle, "read_fresh_memory");
                call("remote_handle64_close", handle);
                call<void>("rpcmem_free", memory);
            }
            return resident_pages() * getpagesize();
        };
        const size_t before = use_sessions(20);
        fmt::print(stderr, "{}", use_sessions(300) < before + (2 << 20));
    };
    expect_output({}, program, "^true$");
}

TEST(Exports, CommitSharedMemoryLazily) {
    const auto program = [] {
        const size_t before = resident_pages();
        void* memory = call<void*>("rpcmem_alloc2", 25, 1U, size_t{1} << 30);
        const int status =
            call("fastrpc_mmap", kComputeDomain, call("rpcmem_to_fd", memory), memory, 0, size_t{1} << 30, kMapDelayed);
        fmt::print(stderr, "{} {}", status, (resident_pages() - before) * getpagesize() < (32U << 20));
        call<void>("rpcmem_free", memory);
    };
    expect_output({}, program, "^0 true$");
}

TEST(OpcodesTool, NamesWhatTheSimulatorRefuses) {
    const auto run_tool = [] {
        dup2(STDERR_FILENO, STDOUT_FILENO);
        execl(OPCODES_TOOL, OPCODES_TOOL, guest_path("v75").c_str(), nullptr);
    };
    EXPECT_EXIT(run_tool(), testing::ExitedWithCode(1), "unknown instruction: J2_trap0, in trap_to_kernel.* 3 refused");
}

}  // namespace
}  // namespace sim::test
