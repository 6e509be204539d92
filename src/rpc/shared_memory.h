#pragma once

#include "rpc/session.h"

namespace basalt::rpc {

// Memory that the host and a session's DMA can both reach. It must not outlive the session.
class SharedMemory {
public:
    // It starts below 4 GB. Only memory that is `extendable`, and so padded to 2 MiB, can move above.
    SharedMemory(Session& session, size_t bytes, bool extendable);
    ~SharedMemory();
    SharedMemory(const SharedMemory&) = delete;
    SharedMemory& operator=(const SharedMemory&) = delete;

    [[nodiscard]] std::byte* data() const { return data_; }
    [[nodiscard]] size_t size() const { return mapping_.bytes; }
    [[nodiscard]] uint64_t dsp_address() const { return mapping_.address; }
    [[nodiscard]] bool extended() const { return mapping_.extended != 0; }

    // Moves it above 4 GB, where the DSP can only read it, or back below. Where the system has no extended mappings it
    // stays below.
    void place(bool high);

private:
    void map(bool high);
    void unmap();

    Session& session_;
    std::byte* data_ = nullptr;
    wire::Mapping mapping_{};
    bool extendable_;
    bool mapped_ = false;
};

}  // namespace basalt::rpc
