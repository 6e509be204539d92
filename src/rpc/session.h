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

    wire::RunReply run(std::span<const std::byte> records);

private:
    friend class SharedMemory;

    template <class Reply>
    Reply call(wire::Method method, std::span<const std::byte> request);

    template <class Reply, class Request>
    Reply call(wire::Method method, const Request& request) {
        return call<Reply>(method, std::span<const std::byte>(std::as_bytes(std::span(&request, 1))));
    }

    const Driver& driver_;
    uint64_t handle_ = 0;
};

// Memory that the host and a session's DMA can both reach. It must not outlive the session.
class SharedMemory {
public:
    SharedMemory(Session& session, size_t bytes);
    ~SharedMemory();
    SharedMemory(const SharedMemory&) = delete;
    SharedMemory& operator=(const SharedMemory&) = delete;

    [[nodiscard]] std::byte* data() const { return data_; }
    [[nodiscard]] size_t size() const { return mapping_.bytes; }
    [[nodiscard]] uint64_t dsp_address() const { return mapping_.address; }

private:
    void release();

    Session& session_;
    std::byte* data_ = nullptr;
    wire::Mapping mapping_{};
    bool known_to_driver_ = false;
    bool mapped_on_dsp_ = false;
};

}  // namespace basalt::rpc
