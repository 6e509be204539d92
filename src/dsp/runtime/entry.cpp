// The library's one export, through which FastRPC makes every call.
#include <new>

#include "dsp/hw/system.h"
#include "dsp/runtime/crew.h"
#include "dsp/runtime/mapping.h"
#include "dsp/runtime/resources.h"

namespace basalt::runtime {
namespace {

constexpr int kNoMemory = 0x02;
constexpr int kBadParameter = 0x0e;
constexpr int kUnsupported = 0x14;

constexpr uint32_t kOpen = 0;
constexpr uint32_t kClose = 1;
constexpr uint32_t kOneBufferEachWay = 0x010100;

union Argument {
    hw::RemoteBuffer buffer;
    uint64_t handle;
};

class Session {
public:
    wire::StartReply start(const wire::StartRequest& request) {
        stop({});
        wire::Status status = lease_.acquire(request);
        if (status == wire::Status::kOk) status = crew_.start(lease_.resources(), lease_.vtcm());
        if (status != wire::Status::kOk) stop({});
        return {status, lease_.resources()};
    }

    wire::Nothing stop(const wire::Nothing&) {
        crew_.stop();
        lease_.release();
        return {};
    }

    wire::RunReply run(Records records) {
        if (!crew_.started() || !well_formed(records)) return {wire::Status::kBadRequest, 0, 0};
        return crew_.run(records);
    }

private:
    Lease lease_;
    Crew crew_;
};

wire::HelloReply hello(const wire::Nothing&) { return {{BASALT_VERSION}}; }

template <class Request, class Handler>
int answer(const Argument* arguments, Handler handler) {
    const hw::RemoteBuffer& in = arguments[0].buffer;
    const hw::RemoteBuffer& out = arguments[1].buffer;
    using Reply = std::invoke_result_t<Handler, Request>;
    if (out.bytes != sizeof(Reply)) return kBadParameter;
    if constexpr (std::is_same_v<Request, Records>) {
        *static_cast<Reply*>(out.data) = handler({static_cast<const std::byte*>(in.data), in.bytes});
    } else {
        if (in.bytes != sizeof(Request)) return kBadParameter;
        *static_cast<Reply*>(out.data) = handler(*static_cast<const Request*>(in.data));
    }
    return 0;
}

int call(Session& session, wire::Method method, const Argument* arguments) {
    using enum wire::Method;
    switch (method) {
    case kHello: return answer<wire::Nothing>(arguments, hello);
    case kSurvey: return answer<wire::StartRequest>(arguments, survey);
    case kStart:
        return answer<wire::StartRequest>(arguments, [&](const auto& request) { return session.start(request); });
    case kStop: return answer<wire::Nothing>(arguments, [&](const auto& request) { return session.stop(request); });
    case kMap: return answer<wire::Mapping>(arguments, map);
    case kUnmap: return answer<wire::Mapping>(arguments, unmap);
    case kRun: return answer<Records>(arguments, [&](Records records) { return session.run(records); });
    }
    return kUnsupported;
}

}  // namespace

extern "C" [[gnu::visibility("default")]] int basalt_skel_handle_invoke(uint64_t handle, uint32_t scalars,
                                                                        Argument* arguments) {
    const uint32_t method = (scalars >> 24) & 0x1f;
    if (method == kOpen) {
        void* memory = hw::memalign(alignof(Session), sizeof(Session));
        if (memory == nullptr) return kNoMemory;
        arguments[2].handle = reinterpret_cast<uintptr_t>(new (memory) Session);
        return 0;
    }
    if (method == kClose) {
        auto* session = reinterpret_cast<Session*>(arguments[0].handle);
        session->stop({});
        hw::free(session);
        return 0;
    }
    if ((scalars & 0xffffff) != kOneBufferEachWay) return kBadParameter;
    return call(*reinterpret_cast<Session*>(handle), wire::Method{method}, arguments);
}

}  // namespace basalt::runtime
