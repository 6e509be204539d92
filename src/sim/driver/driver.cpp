#include "sim/driver/driver.h"

#include <algorithm>
#include <cstdlib>

namespace sim {
namespace {

using namespace fastrpc;

constexpr u32 kMaxSessions = 4;
constexpr int kDomainsPerSession = 8;
constexpr int kSmallestStack = 16 << 10;
constexpr int kLargestStack = 8 << 20;

int effective_domain(u32 session) {
    return session < kMaxSessions ? kComputeDomain + kDomainsPerSession * static_cast<int>(session) : -1;
}

bool is_compute_domain(const char* name, u32 length) {
    return name && std::string_view(name, strnlen(name, length)) == "cdsp";
}

// Calls the handler with the request's structure, if the caller passed one.
template <class Request, class Handler>
int with_request(void* data, u32 size, Handler handler) {
    return data && size >= sizeof(Request) ? handler(*static_cast<Request*>(data)) : kBadParameter;
}

u32 capability(const Chip& chip, u32 attribute) {
    switch (attribute) {
    case kDomainSupport:
    case kUnsignedSupport: return 1;
    case kHvxUnits: return chip.hvx_contexts;
    case kVtcmPage: return chip.vtcm_page_size;
    case kVtcmPages: return chip.vtcm_size / chip.vtcm_page_size;
    case kArchitecture: return chip.architecture;
    default: return 0;
    }
}

}  // namespace

Driver::Driver(Settings settings, Records& records) : settings_(std::move(settings)), records_(records) {
    sessions_.try_emplace(kComputeDomain, settings_, records_);
}

Session* Driver::session_in(int domain) {
    const auto found = sessions_.find(domain);
    return found == sessions_.end() ? nullptr : &found->second;
}

Session* Driver::session_of(u64 handle) {
    const auto found = std::ranges::find_if(sessions_, [=](const auto& entry) { return entry.second.has(handle); });
    return found == sessions_.end() ? nullptr : &found->second;
}

template <class Action>
int Driver::journalled(Action action) {
    const Counters before = records_.counters;
    const int status = action();
    if (!settings_.journal_file.empty()) records_.append_to_journal(settings_.journal_file, before);
    return status;
}

int Driver::open(const char* uri, u64* handle) {
    constexpr const char* kSessionOption = "&_session=";
    if (!uri || !handle || !std::strstr(uri, "&_dom=cdsp")) return kBadParameter;
    const char* option = std::strstr(uri, kSessionOption);
    Session* session =
        session_in(effective_domain(option ? std::strtoul(option + std::strlen(kSessionOption), nullptr, 10) : 0));
    if (!session) return kBadParameter;
    const int status = journalled([&] { return session->open(next_handle_, uri); });
    if (status == kSuccess) *handle = next_handle_++;
    return status;
}

int Driver::invoke(u64 handle, u32 signature, Argument* arguments) {
    Session* session = session_of(handle);
    return session ? journalled([&] { return session->invoke(handle, signature, arguments); }) : kBadParameter;
}

int Driver::close(u64 handle) {
    Session* session = session_of(handle);
    return session ? session->close(handle) : kBadParameter;
}

int Driver::set_thread_parameters(const ThreadParameters& parameters) {
    Session* session = session_in(parameters.domain);
    const bool is_priority_valid =
        parameters.priority == -1 || (parameters.priority >= 1 && parameters.priority <= 255);
    if (!session || !is_priority_valid || parameters.stack_size > kLargestStack) return kBadParameter;
    if (parameters.priority != -1) session->options.priority = parameters.priority;
    if (parameters.stack_size != -1) session->options.stack_size = std::max(parameters.stack_size, kSmallestStack);
    return kSuccess;
}

int Driver::allow_unsigned(const UnsignedProcess& request) {
    Session* session = session_in(request.domain);
    if (session) session->allows_unsigned = request.enable != 0;
    return session ? kSuccess : kBadParameter;
}

int Driver::reserve_session(ReserveSession& request) {
    if (!is_compute_domain(request.domain_name, request.domain_name_length)) return kBadParameter;
    if (sessions_.size() == kMaxSessions) return kNoSessionLeft;
    request.session = sessions_.size();
    request.effective_domain = effective_domain(request.session);
    sessions_.try_emplace(effective_domain(request.session), settings_, records_);
    return kSuccess;
}

int Driver::find_effective_domain(EffectiveDomain& request) {
    const int domain = effective_domain(request.session);
    if (!is_compute_domain(request.domain_name, request.domain_name_length) || domain < 0) return kBadParameter;
    request.effective_domain = domain;
    return kSuccess;
}

int Driver::control_session(u32 request, void* data, u32 size) {
    switch (request) {
    case kThreadParameters:
        return with_request<ThreadParameters>(data, size, std::bind_front(&Driver::set_thread_parameters, this));
    case kUnsignedProcess:
        return with_request<UnsignedProcess>(data, size, std::bind_front(&Driver::allow_unsigned, this));
    case kReserveSession:
        return with_request<ReserveSession>(data, size, std::bind_front(&Driver::reserve_session, this));
    case kEffectiveDomain:
        return with_request<EffectiveDomain>(data, size, std::bind_front(&Driver::find_effective_domain, this));
    default: return kUnsupported;
    }
}

int Driver::control(u32 request, void* data, u32 size) const {
    // Calls take no virtual time, so there is no latency to cut.
    if (request == kLatency) return with_request<u32>(data, size, [](u32) { return kSuccess; });
    if (request != kCapability) return kUnsupported;
    return with_request<Capability>(data, size, [this](Capability& query) {
        if (query.domain % kDomainsPerSession != kComputeDomain) return kBadParameter;
        query.value = capability(settings_.chip, query.attribute);
        return kSuccess;
    });
}

int Driver::control_handle(u64 handle, u32 request, void* data, u32 size) {
    return session_of(handle) ? control(request, data, size) : kBadParameter;
}

void* Driver::allocate(size_t size) {
    if (size == 0 || size > UINT32_MAX) return nullptr;
    Pages pages = allocate_pages(size);
    return allocations_.emplace(next_descriptor_++, Allocation{std::move(pages), size}).first->second.pages.get();
}

void Driver::free(void* address) {
    const int descriptor = descriptor_of(address);
    for (auto& [domain, session] : sessions_) session.unmap(descriptor);
    allocations_.erase(descriptor);
}

int Driver::descriptor_of(const void* address) const {
    for (const auto& [descriptor, allocation] : allocations_) {
        const auto offset = reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(allocation.pages.get());
        if (offset < allocation.size) return descriptor;
    }
    return -1;
}

int Driver::map(int domain, int descriptor, const void* address, int offset, size_t size, int flags) {
    Session* session = session_in(domain);
    const auto found = allocations_.find(descriptor);
    const bool is_extended =
        flags == kMapExtended && settings_.chip.has_extended_addresses() && settings_.allows_extended_mappings;
    const bool is_low = flags == kMapNow || flags == kMapDelayed;
    if (!session || found == allocations_.end() || !(is_low || is_extended)) return kBadParameter;
    const Allocation& allocation = found->second;
    const size_t whole_size = round_up(allocation.size, kPageSize);
    if (address != allocation.pages.get() || offset != 0 || round_up(size, kPageSize) != whole_size)
        return kBadParameter;
    return session->map(descriptor, {{allocation.pages.get(), whole_size}, is_extended});
}

int Driver::unmap(int domain, int descriptor) {
    Session* session = session_in(domain);
    return session ? session->unmap(descriptor) : kBadParameter;
}

}  // namespace sim
