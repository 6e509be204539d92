#include "rpc/shared_memory.h"

#include <algorithm>
#include <climits>

namespace basalt::rpc {
namespace {

constexpr int kSystemHeap = 25;
constexpr uint32_t kCached = 1;
constexpr int kMapDelayed = 3;
constexpr int kMapDelayedExtended = 18;
constexpr size_t kPageBytes = 4096;
constexpr size_t kExtendedPageBytes = 2 << 20;

}  // namespace

SharedMemory::SharedMemory(Session& session, size_t bytes, bool extendable)
    : session_(session), extendable_(extendable) {
    const size_t page = extendable ? kExtendedPageBytes : kPageBytes;
    if (bytes > INT_MAX - (page - 1)) throw Error("a buffer must be smaller than 2 GiB");
    const Driver& driver = session.driver();
    mapping_.bytes = std::max<size_t>((bytes + page - 1) / page, 1) * page;
    data_ = static_cast<std::byte*>(driver.allocate(kSystemHeap, kCached, static_cast<int>(mapping_.bytes)));
    if (data_ == nullptr) throw Error("the driver has no more shared memory");
    mapping_.fd = driver.descriptor_of(data_);
    try {
        map(false);
    } catch (...) {
        driver.release(data_);
        throw;
    }
}

SharedMemory::~SharedMemory() {
    unmap();
    session_.driver().release(data_);
}

void SharedMemory::place(bool high) {
    high = high && extendable_;
    if (mapped_ && high == extended()) return;
    unmap();
    try {
        map(high);
    } catch (const Error&) {
        if (!high) throw;
        extendable_ = false;
        map(false);
    }
}

void SharedMemory::map(bool high) {
    const Driver& driver = session_.driver();
    if (const int error = driver.map(kComputeDomain, mapping_.fd, data_, 0, mapping_.bytes,
                                     high ? kMapDelayedExtended : kMapDelayed)) {
        throw Error("the driver would not map a buffer (" + driver.explain(error) + ")");
    }
    try {
        mapping_.extended = high;
        mapping_ = session_.map(mapping_);
        if (mapping_.status != wire::Status::kOk) throw Error("the DSP has no room left in its address space");
    } catch (...) {
        driver.unmap(kComputeDomain, mapping_.fd, data_, mapping_.bytes);
        throw;
    }
    mapped_ = true;
}

// The DSP must let go before the host does.
void SharedMemory::unmap() {
    if (!mapped_) return;
    mapped_ = false;
    try {
        session_.unmap(mapping_);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a dead process has no mappings
    }
    session_.driver().unmap(kComputeDomain, mapping_.fd, data_, mapping_.bytes);
}

}  // namespace basalt::rpc
