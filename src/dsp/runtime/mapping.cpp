#include "dsp/runtime/mapping.h"

#include "dsp/hw/dma.h"
#include "dsp/hw/system.h"

namespace basalt::runtime {
namespace {

wire::Status status_of(bool succeeded) { return succeeded ? wire::Status::kOk : wire::Status::kMapFailed; }

wire::Status send(hw::MemoryRequest& request) {
    return status_of(hw::kExtendedDma && hw::HAP_mem_request != nullptr && hw::HAP_mem_request(&request) == 0);
}

}  // namespace

wire::Mapping map(wire::Mapping mapping) {
    if (mapping.extended) {
        hw::MemoryRequest request;
        request.map.kind = hw::MemoryRequest::kMap;
        request.map.bytes = mapping.bytes;
        // These are the only values that are known to work.
        request.map.protection = 0x21;
        request.map.flags = 2;
        request.map.fd = mapping.fd;
        mapping.status = send(request);
        mapping.address = request.map.address;
    } else {
        mapping.address = reinterpret_cast<uintptr_t>(
            hw::HAP_mmap(nullptr, static_cast<int>(mapping.bytes), hw::kReadWrite, 0, mapping.fd, 0));
        mapping.status = status_of(mapping.address != UINT32_MAX);
    }
    return mapping;
}

wire::Mapping unmap(wire::Mapping mapping) {
    if (mapping.extended) {
        hw::MemoryRequest request;
        request.unmap.kind = hw::MemoryRequest::kUnmap;
        request.unmap.address = mapping.address;
        request.unmap.bytes = mapping.bytes;
        mapping.status = send(request);
    } else {
        mapping.status =
            status_of(hw::HAP_munmap(reinterpret_cast<void*>(mapping.address), static_cast<int>(mapping.bytes)) == 0);
    }
    return mapping;
}

}  // namespace basalt::runtime
