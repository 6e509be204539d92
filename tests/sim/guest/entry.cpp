// The guest library's entry point, which runs the scenario that a test names.
#include "guest.h"

namespace {

union Argument {
    struct {
        void* data;
        u32 size;
    } buffer;
    u64 handle;
};

enum Method : u32 { kOpen, kClose, kRun };

constexpr u64 kHandle = 0x1234'5678'9abc'def0;
constexpr int kWrongHandle = 7;

}  // namespace

extern "C" [[gnu::visibility("default")]] int guest_skel_handle_invoke(u64 handle, u32 signature, Argument* arguments) {
    const u32 method = signature >> 24;
    if (method == kOpen) {
        arguments[2].handle = kHandle;
        return 0;
    }
    if (handle != kHandle) return kWrongHandle;
    if (method == kClose) {
        HAP_debug_v2(0, "entry.cpp", 1, "closed");
        return 0;
    }
    const auto& request = *static_cast<const Request*>(arguments[0].buffer.data);
    const u32 scenario = reinterpret_cast<u32>(guest_skel_handle_invoke) + request.scenario;
    reinterpret_cast<void (*)(const Request&, void*)>(scenario)(request, arguments[1].buffer.data);
    return 0;
}
