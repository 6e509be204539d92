// The FastRPC methods of the DSP library. Each takes one input buffer and fills one output buffer.
#pragma once

#include <array>
#include <cstdint>

namespace basalt::wire {

// Methods 0 and 1 are FastRPC's own open and close. Hello keeps its number and payload in every release, so that any
// host can tell that a library is not its own.
enum class Method : uint32_t { kHello = 2, kSurvey, kStart, kStop, kMap, kUnmap, kRun };

enum class Status : uint32_t {
    kOk,
    kBadRequest,
    kNoMemory,
    kNoVtcm,
    kNoThreads,
    kMapFailed,
    kDmaFault,
    kIndexOutOfRange,
};

struct Nothing {
    uint32_t unused = 0;
};

// What the planner may count on.
struct Resources {
    uint32_t threads;
    uint32_t vtcm_share;  // bytes for each thread: a power of two, aligned to itself or to a page
    uint32_t vtcm_page;
};

inline constexpr uint32_t kMaxThreads = 8;
inline constexpr uint32_t kLeastVtcmShare = 64 * 1024;

// Each thread's cached memory for what the scalar core reads, since its loads from VTCM are slow.
inline constexpr uint32_t kScratchBytes = 128 * 1024;

struct HelloReply {
    std::array<char, 32> version;
};

// Survey answers this with the Resources that Start should grant, and takes none of them.
struct StartRequest {
    uint32_t threads;     // at most; 0 for one on every HVX context
    uint32_t vtcm_bytes;  // at most; 0 for all there is
};

struct StartReply {
    Status status;
    Resources resources;
};

// The request of Map and Unmap, and the reply of Map.
struct Mapping {
    uint64_t address;
    uint64_t bytes;
    int32_t fd;
    uint32_t extended;  // above 4 GB, where DMA can read and nothing else can reach
    Status status;
    uint32_t unused;
};

// Run's request is a sequence of launch records.
struct RunReply {
    Status status;
    uint32_t launch;  // which launch failed
    int64_t index;    // the value that was out of range
};

static_assert(sizeof(Resources) == 12 && sizeof(HelloReply) == 32 && sizeof(StartRequest) == 8);
static_assert(sizeof(StartReply) == 16 && sizeof(Mapping) == 32 && sizeof(RunReply) == 16);

}  // namespace basalt::wire
