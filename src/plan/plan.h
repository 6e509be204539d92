// A plan is the launches that compute one ggml node. It holds wherever the node's tensors come to lie.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <vector>

#include "ggml.h"
#include "wire/launch.h"

namespace basalt::plan {

// A node's tensors are numbered as its sources are, and its result comes last.
inline constexpr uint32_t kResult = GGML_MAX_SRC;
using Addresses = std::array<uint64_t, kResult + 1>;

inline const ggml_tensor* operand(const ggml_tensor& node, uint32_t number) {
    return number == kResult ? &node : node.src[number];
}

class Plan {
public:
    // A field of a launch that holds an offset into one of the node's tensors.
    struct Reference {
        const uint64_t& field;
        uint32_t operand;
    };

    template <class Launch>
    void add(const Launch& launch, std::initializer_list<Reference> references, std::span<const float> table = {}) {
        add_record(Launch::kKernel, std::as_bytes(std::span(&launch, 1)), references, std::as_bytes(table));
    }

    // Appends the records, with the offsets turned into addresses.
    void bind(const Addresses& addresses, std::vector<std::byte>& records) const;

    [[nodiscard]] uint32_t launches() const { return launches_; }

private:
    struct Binding {
        size_t position;
        uint32_t operand;
    };

    void add_record(wire::Kernel kernel, std::span<const std::byte> launch, std::initializer_list<Reference> references,
                    std::span<const std::byte> table);

    std::vector<std::byte> records_;
    std::vector<Binding> bindings_;
    uint32_t launches_ = 0;
};

}  // namespace basalt::plan
