// What the library asks of the system: clocks, HVX contexts and VTCM.
#pragma once

#include <cstddef>

#include "wire/calls.h"

namespace basalt::runtime {

// The most that a request can expect to be granted.
wire::Resources survey(const wire::StartRequest& request);

class Lease {
public:
    // Settles for less VTCM than the survey if need be.
    wire::Status acquire(const wire::StartRequest& request);
    void release();

    [[nodiscard]] const wire::Resources& resources() const { return resources_; }
    [[nodiscard]] std::byte* vtcm() const { return vtcm_; }

private:
    uint32_t context_ = 0;
    wire::Resources resources_{};
    std::byte* vtcm_ = nullptr;
};

}  // namespace basalt::runtime
