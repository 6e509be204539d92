#pragma once

#include <span>

#include "rpc/driver.h"
#include "wire/calls.h"

namespace basalt::rpc {

// Our library, loaded into a process on the DSP. Failures throw Error.
class Session {
public:
    Session(const Driver& driver, uint32_t chip_version);
    ~Session();
    Session(const Session&) = delete;
    Session& operator=(const Session&) = delete;

    wire::Resources survey(const wire::StartRequest& request);

    // Takes clocks, threads and VTCM, which opening alone does not.
    wire::Resources start(const wire::StartRequest& request);

    wire::Mapping map(const wire::Mapping& mapping);
    void unmap(const wire::Mapping& mapping);

    [[nodiscard]] const Driver& driver() const { return driver_; }

    wire::RunReply run(std::span<const std::byte> records);

private:
    template <class Reply>
    Reply call(wire::Method method, std::span<const std::byte> request);

    template <class Reply, class Request>
    Reply call(wire::Method method, const Request& request) {
        return call<Reply>(method, std::span<const std::byte>(std::as_bytes(std::span(&request, 1))));
    }

    const Driver& driver_;
    uint64_t handle_ = 0;
};

}  // namespace basalt::rpc
