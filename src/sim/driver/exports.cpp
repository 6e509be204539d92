// The functions of libcdsprpc.so. They take turns under one lock, and let no exception out.
#include <cstdio>
#include <mutex>

#include "sim/driver/driver.h"

namespace {

using namespace sim;
using fastrpc::kBadParameter;

struct Simulator {
    Simulator() {
        records.report = [this](const std::string& text) {
            const std::string line = "basalt-sim: " + text;
            if (reporter) return reporter(line.c_str());
            std::fprintf(stderr, "%s\n", line.c_str());
        };
    }

    // Null if the settings are bad, which is reported once.
    Driver* started_driver() {
        if (std::exchange(has_read_settings, true)) return driver.get();
        try {
            driver = std::make_unique<Driver>(Settings::from_environment(), records);
        } catch (const std::invalid_argument& error) {
            records.report(error.what());
        }
        return driver.get();
    }

    std::recursive_mutex lock;  // a reporter may read counters
    void (*reporter)(const char* line) = nullptr;
    Records records;
    bool has_read_settings = false;
    std::unique_ptr<Driver> driver;
};

// Never destroyed: the host may call in from its own static destructors.
Simulator& simulator() {
    static auto* const instance = new Simulator;
    return *instance;
}

template <class Result, class Action>
Result with_driver(Result failure, Action action) {
    const std::scoped_lock turn(simulator().lock);
    try {
        Driver* driver = simulator().started_driver();
        return driver ? action(*driver) : failure;
    } catch (const std::bad_alloc&) {
        return failure;
    }
}

template <class Action>
int status_of(Action action) {
    return with_driver<int>(kBadParameter, action);
}

[[gnu::destructor]] void print_profile() {
    // Another thread may be deep in a call as the program exits.
    const std::unique_lock turn(simulator().lock, std::try_to_lock);
    if (turn && simulator().driver && simulator().driver->settings().is_profiling) {
        std::fputs(simulator().records.profile().c_str(), stderr);
    }
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

int remote_handle64_open(const char* uri, u64* handle) {
    return status_of([=](Driver& driver) { return driver.open(uri, handle); });
}

int remote_handle64_invoke(u64 handle, u32 signature, fastrpc::Argument* arguments) {
    return status_of([=](Driver& driver) { return driver.invoke(handle, signature, arguments); });
}

int remote_handle64_close(u64 handle) {
    return status_of([=](Driver& driver) { return driver.close(handle); });
}

int remote_handle64_control(u64 handle, u32 request, void* data, u32 size) {
    return status_of([=](Driver& driver) { return driver.control_handle(handle, request, data, size); });
}

int remote_handle_control(u32 request, void* data, u32 size) {
    return status_of([=](Driver& driver) { return driver.control(request, data, size); });
}

int remote_session_control(u32 request, void* data, u32 size) {
    return status_of([=](Driver& driver) { return driver.control_session(request, data, size); });
}

void* rpcmem_alloc2(int /*heap*/, u32 /*flags*/, size_t size) {
    return with_driver<void*>(nullptr, [=](Driver& driver) { return driver.allocate(size); });
}

void* rpcmem_alloc(int heap, u32 flags, int size) { return size < 0 ? nullptr : rpcmem_alloc2(heap, flags, size); }

int rpcmem_to_fd(void* address) {
    return with_driver(-1, [=](Driver& driver) { return driver.descriptor_of(address); });
}

void rpcmem_free(void* address) {
    status_of([=](Driver& driver) {
        driver.free(address);
        return fastrpc::kSuccess;
    });
}

int fastrpc_mmap(int domain, int descriptor, void* address, int offset, size_t size, int flags) {
    return status_of([=](Driver& driver) { return driver.map(domain, descriptor, address, offset, size, flags); });
}

int fastrpc_munmap(int domain, int descriptor, void* /*address*/, size_t /*size*/) {
    return status_of([=](Driver& driver) { return driver.unmap(domain, descriptor); });
}

// Sends reports to a callback, or with null to stderr.
void basalt_sim_set_reporter(void (*reporter)(const char* line)) {
    const std::scoped_lock turn(simulator().lock);
    simulator().reporter = reporter;
}

// A total for the whole process; 0 for an unknown name.
u64 basalt_sim_counter(const char* name) {
    const std::scoped_lock turn(simulator().lock);
    for (const auto& [known, counter] : kCounterNames) {
        if (name && known == name) return simulator().records.counters.*counter;
    }
    return 0;
}

}  // extern "C"
#pragma GCC visibility pop
