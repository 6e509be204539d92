// A virtual Snapdragon behind FastRPC's interface: shared memory, sessions and controls.
#pragma once

#include "sim/driver/session.h"

namespace sim {

// Methods that return int return a FastRPC status, unless noted. Callers take turns.
class Driver {
public:
    Driver(Settings settings, Records& records);
    Driver(const Driver&) = delete;
    Driver& operator=(const Driver&) = delete;

    int open(const char* uri, u64* handle);
    int invoke(u64 handle, u32 signature, fastrpc::Argument* arguments);
    int close(u64 handle);

    int control_session(u32 request, void* data, u32 size);
    int control(u32 request, void* data, u32 size) const;
    int control_handle(u64 handle, u32 request, void* data, u32 size);

    void* allocate(size_t size);
    void free(void* address);
    // -1 if the address is in no allocation.
    int descriptor_of(const void* address) const;
    int map(int domain, int descriptor, const void* address, int offset, size_t size, int flags);
    int unmap(int domain, int descriptor);

    const Settings& settings() const { return settings_; }

private:
    struct Allocation {
        Pages pages;
        size_t size;
    };

    Session* session_in(int effective_domain);
    Session* session_of(u64 handle);
    int set_thread_parameters(const fastrpc::ThreadParameters& parameters);
    int allow_unsigned(const fastrpc::UnsignedProcess& request);
    int reserve_session(fastrpc::ReserveSession& request);
    int find_effective_domain(fastrpc::EffectiveDomain& request);
    template <class Action>
    int journalled(Action action);

    Settings settings_;
    Records& records_;
    std::map<int, Allocation> allocations_;  // by file descriptor
    std::map<int, Session> sessions_;        // by effective domain
    int next_descriptor_ = 1000;
    u64 next_handle_ = 1;
};

}  // namespace sim
