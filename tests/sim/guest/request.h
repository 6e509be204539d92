// What a test sends to the guest library.
#pragma once

#include <stdint.h>

struct Request {
    int32_t scenario;      // its address, counted from the library's entry point
    uint32_t breaks_rule;  // 0 for the well-behaved twin
    uint32_t shared_buffer;
    uint32_t arguments[12];
};

inline constexpr uint32_t kSharedSize = 64 << 10;
inline constexpr uint32_t kReplyWords = 1024;
