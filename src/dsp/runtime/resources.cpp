#include "dsp/runtime/resources.h"

#include <algorithm>
#include <bit>
#include <initializer_list>
#include <utility>

#include "dsp/hw/system.h"

namespace basalt::runtime {
namespace {

// Fewer threads are better than threads whose tiles are tiny.
constexpr uint32_t kComfortableShare = 256 * 1024;
constexpr uint32_t kAcquireTimeoutUs = 1'000'000;

uint32_t at_most(uint32_t value, uint32_t limit) { return limit == 0 ? value : std::min(value, limit); }

// docs/hardware.md lists the requests. Any vote without one for the clocks would lower them.
void vote_for_power(void* client) {
    using Byte = std::pair<uint8_t, uint8_t>;
    const auto vote = [&](uint8_t type, std::initializer_list<Byte> bytes) {
        hw::PowerRequest request;
        request.bytes[0] = type;
        for (const auto& [at, value] : bytes) request.bytes[at] = value;
        // A refused vote costs speed only.
        hw::HAP_power_set(client, &request);
    };
    constexpr uint8_t kHvx = 2;
    constexpr uint8_t kClientClass = 3;
    constexpr uint8_t kClocks = 12;
    constexpr uint8_t kTop = 0xff;
    vote(kClientClass, {{8, 4}});
    vote(kClocks, {{8, 1},
                   {16, 1},
                   {20, kTop},
                   {21, kTop},
                   {22, kTop},
                   {36, 1},
                   {40, kTop},
                   {41, kTop},
                   {42, kTop},
                   {84, 1},
                   {85, 1}});
    vote(kHvx, {{8, 1}});
}

bool has_vtcm_manager() {
    return hw::compute_resource_query_VTCM && hw::compute_resource_attr_init &&
           hw::compute_resource_attr_set_vtcm_param_v2 && hw::compute_resource_acquire &&
           hw::compute_resource_attr_get_vtcm_ptr_v2 && hw::compute_resource_release;
}

}  // namespace

wire::Resources survey(const wire::StartRequest& request) {
    uint32_t total = 0;
    uint32_t available = 0;
    hw::VtcmPages pages{};
    hw::VtcmPages available_pages{};
    if (!has_vtcm_manager() || hw::compute_resource_query_VTCM(0, &total, &pages, &available, &available_pages) != 0) {
        return {};
    }

    const uint32_t bytes = at_most(total, request.vtcm_bytes);
    uint32_t page = std::bit_floor(bytes);
    for (uint32_t i = 0; i < std::min<uint32_t>(pages.run_count, pages.runs.size()); ++i) {
        page = at_most(page, pages.runs[i].page_bytes);
    }
    const uint32_t contexts = at_most((hw::qurt_hvx_get_units() >> 8) & 0xff, request.threads);
    const uint32_t threads = std::clamp<uint32_t>(std::min(contexts, bytes / kComfortableShare), 1, wire::kMaxThreads);
    return {.threads = threads, .vtcm_share = std::bit_floor(bytes / threads), .vtcm_page = page};
}

wire::Status Lease::acquire(const wire::StartRequest& request) {
    vote_for_power(this);
    for (resources_ = survey(request); resources_.vtcm_share >= wire::kLeastVtcmShare;) {
        const uint32_t bytes = resources_.threads * resources_.vtcm_share;
        hw::ResourceAttributes attributes;
        hw::compute_resource_attr_init(&attributes);
        hw::compute_resource_attr_set_vtcm_param_v2(&attributes, bytes, std::min(bytes, resources_.vtcm_page), bytes);
        context_ = hw::compute_resource_acquire(&attributes, kAcquireTimeoutUs);
        if (context_ != 0) {
            void* base = nullptr;
            uint32_t granted = 0;
            hw::compute_resource_attr_get_vtcm_ptr_v2(&attributes, &base, &granted);
            vtcm_ = static_cast<std::byte*>(base);
            return base != nullptr && granted >= bytes ? wire::Status::kOk : wire::Status::kNoVtcm;
        }
        resources_ = survey({.threads = request.threads, .vtcm_bytes = bytes / 2});
    }
    return wire::Status::kNoVtcm;
}

void Lease::release() {
    if (context_ != 0) hw::compute_resource_release(std::exchange(context_, 0));
}

}  // namespace basalt::runtime
