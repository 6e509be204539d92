#include "rpc/session.h"

#include <algorithm>

namespace basalt::rpc {
namespace {

constexpr uint32_t kUnsignedProcess = 2;
constexpr uint32_t kLatency = 1;

std::string search_path() {
    const char* path = std::getenv("DSP_LIBRARY_PATH");
    return path != nullptr ? path : "";
}

}  // namespace

template <class Reply>
Reply Session::call(wire::Method method, std::span<const std::byte> request) {
    constexpr uint32_t kOneBufferEachWay = 0x010100;
    Reply reply{};
    std::array<Argument, 2> arguments{};
    arguments[0].buffer = {const_cast<std::byte*>(request.data()), request.size()};
    arguments[1].buffer = {&reply, sizeof reply};
    if (const int error =
            driver_.invoke(handle_, static_cast<uint32_t>(method) << 24 | kOneBufferEachWay, arguments.data())) {
        throw Error("a call to the DSP failed: " + driver_.explain(error));
    }
    return reply;
}

Session::Session(const Driver& driver, uint32_t chip_version) : driver_(driver) {
    // Where this is refused, opening fails and says why.
    std::array<int, 2> unsigned_process{kComputeDomain, 1};
    driver.control_session(kUnsignedProcess, unsigned_process.data(), sizeof unsigned_process);

    const std::string library = "libbasalt-htp-v" + std::to_string(chip_version) + ".so";
    const std::string remedy =
        ". Put the copy that came with this plugin, or a new one from `make build`, in " + search_path();
    const std::string uri = "file:///" + library + "?basalt_skel_handle_invoke&_modver=1.0&_dom=cdsp";
    if (const int error = driver.open(uri.c_str(), &handle_)) {
        throw Error("the DSP library " + library + " is missing or damaged (" + driver.explain(error) + ")" + remedy);
    }

    try {
        const auto version = call<wire::HelloReply>(wire::Method::kHello, wire::Nothing{}).version;
        if (const std::string theirs(version.begin(), std::ranges::find(version, '\0')); theirs != BASALT_VERSION) {
            throw Error(library + " is from Basalt " + theirs + ", and this plugin from " BASALT_VERSION + remedy);
        }
    } catch (...) {
        driver.close(handle_);
        throw;
    }
}

Session::~Session() {
    // Closing the last handle does not tell the library.
    try {
        call<wire::Nothing>(wire::Method::kStop, wire::Nothing{});
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a dead process has nothing to stop
    }
    driver_.close(handle_);
}

wire::Resources Session::survey(const wire::StartRequest& request) {
    return call<wire::Resources>(wire::Method::kSurvey, request);
}

wire::Resources Session::start(const wire::StartRequest& request) {
    // Keeps the CPU out of deep sleep during calls, which makes them several times quicker.
    std::array<uint32_t, 2> latency{1, 100};
    driver_.control_handle(handle_, kLatency, latency.data(), sizeof latency);

    const auto reply = call<wire::StartReply>(wire::Method::kStart, request);
    if (reply.status == wire::Status::kNoVtcm)
        throw Error("the DSP granted no VTCM. Close other programs that use the NPU");
    if (reply.status != wire::Status::kOk) {
        throw Error(
            "the DSP could not start its threads. Close other programs that use the NPU, or lower GGML_HEXAGON_NHVX");
    }
    return reply.resources;
}

wire::Mapping Session::map(const wire::Mapping& mapping) { return call<wire::Mapping>(wire::Method::kMap, mapping); }

void Session::unmap(const wire::Mapping& mapping) { call<wire::Mapping>(wire::Method::kUnmap, mapping); }

wire::RunReply Session::run(std::span<const std::byte> records) {
    return call<wire::RunReply>(wire::Method::kRun, records);
}

}  // namespace basalt::rpc
