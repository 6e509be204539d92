// Shared memory, the cache, VTCM and power.
#include <algorithm>

#include "sim/os/system_calls.h"

namespace sim {
namespace {

constexpr u32 kFailed = ~0U;
constexpr u32 kWritable = 2;

// Null unless the host has mapped the buffer the same way, and there is room.
const Region* map_buffer(Call& call, int descriptor, u64 size, bool is_writable, bool is_extended) {
    auto& mappings = call.process.resources.mappings;
    const auto found = call.process.shared_buffers.find(descriptor);
    if (found == call.process.shared_buffers.end() || mappings.contains(descriptor)) return nullptr;
    const SharedBuffer& buffer = found->second;
    if (size == 0 || size > buffer.bytes.size() || buffer.is_extended != is_extended) return nullptr;

    u64 low_total = is_extended ? 0 : size;
    for (const auto& [other, region] : mappings) low_total += region->is_extended() ? 0 : region->size;
    if (low_total > u64{call.process.machine.chip.mapping_budget_mib} << 20) return nullptr;

    const u32 mapped_size = round_up(size, kPageSize);
    Region* region = call.memory.map({.name = "a shared buffer",
                                      .size = mapped_size,
                                      .caching = Caching::shared,
                                      .read_only_size = is_writable ? 0 : mapped_size,
                                      .is_extended = is_extended,
                                      .host = buffer.bytes.data()});
    if (region) mappings.emplace(descriptor, region);
    return region;
}

u64 unmap_buffer(Call& call, u64 address, u64 size) {
    auto& mappings = call.process.resources.mappings;
    const auto found = std::ranges::find(mappings, address, [](const auto& entry) { return entry.second->full_base; });
    if (found == mappings.end() || round_up(size, kPageSize) != found->second->size) return kFailed;
    call.memory.unmap(*found->second);
    mappings.erase(found);
    return 0;
}

u64 map_shared(Call& call) {
    if (call.word(5) != 0) return kFailed;
    const Region* region =
        map_buffer(call, static_cast<int>(call.word(4)), call.word(1), call.word(2) & kWritable, false);
    return region ? region->base : kFailed;
}

// The first version of the call takes its length as an int.
u64 map_shared_below_2gib(Call& call) { return static_cast<s32>(call.word(1)) < 0 ? kFailed : map_shared(call); }

u64 unmap_shared(Call& call) { return unmap_buffer(call, call.word(0), call.word(1)); }

struct MemoryRequest {
    enum Kind : u8 { kMap = 3, kUnmap = 4 };
    // The only attributes known to work on a device.
    static constexpr std::array<u32, 2> kExtended = {0x21, 2};

    u8 kind;
    u64 address;
    u64 size;
    std::array<u32, 2> attributes;
    int descriptor;
    u64 offset;
    u64 mapped_address;
};
static_assert(sizeof(MemoryRequest) == 56);

u64 request_memory(Call& call) {
    MemoryRequest request{};
    call.memory.read(call.word(0), &request, sizeof(request));
    if (request.kind == MemoryRequest::kUnmap) return unmap_buffer(call, request.address, request.size);
    if (request.kind != MemoryRequest::kMap || request.attributes != MemoryRequest::kExtended || request.offset != 0)
        return kFailed;
    const Region* region = map_buffer(call, request.descriptor, request.size, false, true);
    if (!region) return kFailed;
    call.memory.write(call.word(0) + offsetof(MemoryRequest, mapped_address), &region->full_base, sizeof(u64));
    return 0;
}

u64 maintain_cache(Call& call) {
    enum Operation : u32 { kFlush, kInvalidate, kFlushInvalidate, kFlushAll, kFlushInvalidateAll };
    const u32 operation = call.word(2);
    if (operation > kFlushInvalidateAll) return kFailed;
    const Maintenance maintenance = {.clean = operation != kInvalidate,
                                     .invalidate = operation != kFlush && operation != kFlushAll};
    if (operation >= kFlushAll) {
        call.memory.maintain_whole_cache(maintenance);
    } else {
        call.memory.maintain_cache(call.word(0), call.word(1), maintenance);
    }
    return 0;
}

// Our use of the opaque attribute, which the guest only passes around.
struct Request {
    u32 vtcm_size;
    u32 min_page_size;
    u32 min_vtcm_size;  // 0 if nothing less than vtcm_size will do
    u32 granted_address;
    u32 granted_size;
};

constexpr u32 kAttributeSize = 256;
constexpr u32 kVtcmGranule = 64 << 10;

Request read_request(Call& call) {
    Request request{};
    call.memory.read(call.word(0), &request, sizeof(request));
    return request;
}

// Grants lie in the order in which they were made.
u32 vtcm_in_use(const Call& call) {
    const auto& grants = call.process.resources.vtcm;
    if (grants.empty()) return 0;
    const Region& last = *grants.back().region;
    return std::min<u32>(round_up(last.base + last.size - kVtcmBase, kVtcmGranule),
                         call.process.machine.chip.vtcm_size);
}

u64 query_vtcm(Call& call) {
    const Chip& chip = call.process.machine.chip;
    for (const u32 output : {1, 2, 3, 4}) {
        if (call.word(output) == 0) return kFailed;
    }
    for (const auto& [output, size] : {std::pair(1, chip.vtcm_size), {3, chip.vtcm_size - vtcm_in_use(call)}}) {
        // The block's size, how many kinds of page it has, and then the size and count of each.
        const std::array<u32, 18> layout = {size, 1, chip.vtcm_page_size, size / chip.vtcm_page_size};
        call.memory.store(call.word(output), size);
        call.memory.write(call.word(output + 1), layout.data(), sizeof(layout));
    }
    return 0;
}

u64 acquire(Call& call) {
    const Chip& chip = call.process.machine.chip;
    Request request = read_request(call);
    const u32 size = std::min(request.vtcm_size, chip.vtcm_size - vtcm_in_use(call));
    if (size == 0 || size < (request.min_vtcm_size ? request.min_vtcm_size : request.vtcm_size)) return 0;
    if (std::min(request.min_page_size, size) > chip.vtcm_page_size) return 0;

    Region* region = call.memory.map(
        {.name = "VTCM", .size = size, .caching = Caching::none, .address = kVtcmBase + vtcm_in_use(call)});
    fill_with_junk(region->host, region->size);
    request.granted_address = region->base;
    request.granted_size = size;
    call.memory.write(call.word(0), &request, sizeof(request));
    Resources& resources = call.process.resources;
    return resources.vtcm.emplace_back(Resources::VtcmGrant{++resources.contexts_granted, region}).context;
}

u64 release(Call& call) {
    auto& grants = call.process.resources.vtcm;
    const auto grant = std::ranges::find(grants, call.word(0), &Resources::VtcmGrant::context);
    if (grant == grants.end()) return kFailed;
    call.memory.unmap(*grant->region);
    grants.erase(grant);
    return 0;
}

void define_vtcm(SystemCalls& calls) {
    calls.add("compute_resource_query_VTCM", query_vtcm);
    calls.add("compute_resource_acquire", acquire);
    calls.add("compute_resource_release", release);
    calls.add("compute_resource_attr_init", [](Call& call) -> u64 {
        call.memory.write(call.word(0), std::array<u8, kAttributeSize>{}.data(), kAttributeSize);
        return 0;
    });
    calls.add("compute_resource_attr_set_vtcm_param_v2", [](Call& call) -> u64 {
        const Request request = {call.word(1), call.word(2), call.word(3), 0, 0};
        call.memory.write(call.word(0), &request, sizeof(request));
        return 0;
    });
    calls.add("compute_resource_attr_get_vtcm_ptr_v2", [](Call& call) -> u64 {
        const Request request = read_request(call);
        call.memory.store(call.word(1), request.granted_address);
        call.memory.store(call.word(2), request.granted_size);
        return request.granted_address ? 0 : kFailed;
    });
}

// Votes change nothing, for the clock is always at its fastest. Those for HMX are refused, as a part without it does.
u64 vote_for_power(Call& call) {
    enum Type : u8 { kHvx = 2, kComputeClient = 3, kClocks = 12 };
    std::array<u8, 120> request{};
    call.memory.read(call.word(1), request.data(), request.size());
    return request[0] == kHvx || request[0] == kComputeClient || request[0] == kClocks ? 0 : kFailed;
}

}  // namespace

void define_resources(SystemCalls& calls) {
    calls.add("HAP_mmap", map_shared_below_2gib);
    calls.add("HAP_munmap", unmap_shared);
    calls.add("HAP_mmap2", map_shared, 0x75);
    calls.add("HAP_munmap2", unmap_shared, 0x75);
    calls.add("HAP_mem_request", request_memory, 0x81);
    calls.add("qurt_mem_cache_clean", maintain_cache);
    calls.add("HAP_power_set", vote_for_power);
    define_vtcm(calls);
}

}  // namespace sim
