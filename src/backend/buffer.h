#pragma once

#include <map>
#include <span>

#include "plan/repack.h"
#include "rpc/shared_memory.h"

namespace basalt::backend {

// Shared memory, and the record of which ranges of it are in panels. The layout belongs to the bytes and not to any
// tensor, so it stays right through views, partial writes and the reuse of memory.
class Buffer {
public:
    Buffer(rpc::Session& session, size_t bytes, bool extendable) : memory_(session, bytes, extendable) {}

    [[nodiscard]] const rpc::SharedMemory& memory() const { return memory_; }
    [[nodiscard]] rpc::SharedMemory& memory() { return memory_; }

    // Has a node on the NPU ever written here? Then it is likely to again.
    bool written = false;

    // The host sees ggml's layout, always.
    void read(size_t offset, std::span<std::byte> to) const;
    std::span<std::byte> open_for_writing(size_t offset, size_t bytes);

    // Before a graph runs, it proposes each matmul's weights, vetoes the ranges that it uses in any other way, and
    // repacks what is left. A veto lasts until the host next writes there, so two graphs cannot repack back and forth.
    void propose(size_t offset, const plan::Bands& bands);
    void veto(size_t offset, size_t bytes);
    [[nodiscard]] bool stands(size_t offset, const plan::Bands& bands) const;
    void repack(size_t offset);

private:
    enum class Layout { kProposed, kPanels, kVetoed };

    struct Weights {
        plan::Bands bands;
        Layout layout;
    };

    rpc::SharedMemory memory_;
    std::map<size_t, Weights> weights_;  // by offset; they never overlap
};

}  // namespace basalt::backend
