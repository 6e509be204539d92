// The part of FastRPC's host interface that the simulator serves: its numbers and structures.
#pragma once

#include "sim/types.h"

namespace sim::fastrpc {

enum Status : int {
    kSuccess = 0,

    kBadParameter = 0x0e,
    kUnsupported = 0x14,
    kAlreadyMapped = 0x1a,
    kProcessDied = 0x4e,
    kNoSessionLeft = 0x8a,
    kLoadFailed = static_cast<int>(0x80000406),
};

inline constexpr int kComputeDomain = 3;

union Argument {
    struct {
        void* data;
        size_t size;
    } buffer;
    u64 handle;
};

// The word that describes a call. Its arguments come in the order of these fields.
struct Signature {
    explicit constexpr Signature(u32 bits)
        : input_buffers(field(bits, 23, 16)),
          output_buffers(field(bits, 15, 8)),
          input_handles(field(bits, 7, 4)),
          output_handles(field(bits, 3, 0)) {}

    constexpr u32 buffers() const { return input_buffers + output_buffers; }
    constexpr u32 arguments() const { return buffers() + input_handles + output_handles; }

    u32 input_buffers;
    u32 output_buffers;
    u32 input_handles;
    u32 output_handles;
};

inline constexpr u32 kOpenSignature = 0x00020001;
inline constexpr u32 kCloseSignature = 0x01000010;

enum SessionRequest : u32 { kThreadParameters = 1, kUnsignedProcess = 2, kReserveSession = 13, kEffectiveDomain = 14 };
enum HandleRequest : u32 { kLatency = 1, kCapability = 2 };
enum Attribute : u32 { kDomainSupport, kUnsignedSupport, kHvx64Units, kHvxUnits, kVtcmPage, kVtcmPages, kArchitecture };
enum MappingFlag : int { kMapNow = 2, kMapDelayed = 3, kMapExtended = 18 };

struct ThreadParameters {
    int domain;
    int priority;    // -1 to keep
    int stack_size;  // -1 to keep
};

struct UnsignedProcess {
    int domain;
    int enable;
};

struct ReserveSession {
    const char* domain_name;
    u32 domain_name_length;
    const char* session_name;
    u32 session_name_length;
    u32 effective_domain;
    u32 session;
};

struct EffectiveDomain {
    const char* domain_name;
    u32 domain_name_length;
    u32 session;
    u32 effective_domain;
};

struct Capability {
    u32 domain;
    u32 attribute;
    u32 value;
};

}  // namespace sim::fastrpc
