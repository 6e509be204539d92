// One FastRPC session: the handles open in it, the host's mappings, and a DSP process that may die.
#pragma once

#include "sim/driver/fastrpc.h"
#include "sim/driver/records.h"
#include "sim/driver/settings.h"
#include "sim/os/process.h"

namespace sim {

// Methods return a FastRPC status. A fault is reported once, and the session stays dead until its handles are closed.
class Session {
public:
    Session(const Settings& settings, Records& records);
    Session(const Session&) = delete;
    Session& operator=(const Session&) = delete;

    int open(u64 handle, const std::string& uri);
    int invoke(u64 handle, u32 signature, fastrpc::Argument* arguments);
    int close(u64 handle);
    bool has(u64 handle) const { return handles_.contains(handle); }

    int map(int descriptor, SharedBuffer buffer);
    int unmap(int descriptor);

    // These take effect when the next process starts.
    ProcessOptions options;
    bool allows_unsigned = false;

private:
    struct Handle {
        const LoadedLibrary* library;
        u32 entry;
        u64 guest_handle;
    };

    Handle load(const std::string& uri);
    int call(const Handle& handle, u32 signature, fastrpc::Argument* arguments);
    void collect_profile();
    template <class Action>
    int surviving_faults(Action action);

    const Settings& settings_;
    Records& records_;
    SharedBuffers buffers_;
    std::map<u64, Handle> handles_;
    std::unique_ptr<Process> process_;  // null while handles are open if it died
};

}  // namespace sim
