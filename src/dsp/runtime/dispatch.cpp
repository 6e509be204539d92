#include "dsp/runtime/dispatch.h"

#include "dsp/kernels/kernels.h"

namespace basalt::runtime {
namespace {

struct Entry {
    void (*run)(stream::Worker&, const void*);
    uint32_t launch_bytes;
};

template <class... Launch>
constexpr auto table_of() {
    static_assert(sizeof...(Launch) == static_cast<size_t>(wire::Kernel::kCount));
    std::array<Entry, sizeof...(Launch)> table{};
    ((table[static_cast<size_t>(Launch::kKernel)] = {[](stream::Worker& worker, const void* launch) {
                                                         kernels::run(worker, *static_cast<const Launch*>(launch));
                                                     },
                                                     sizeof(Launch)}),
     ...);
    return table;
}

constexpr auto kKernels =
    table_of<wire::MapLaunch, wire::ReshapeLaunch, wire::WrapLaunch, wire::GetRowsLaunch, wire::SetRowsLaunch,
             wire::AddIdLaunch, wire::PoolLaunch, wire::SsmConvLaunch, wire::RmsNormLaunch, wire::SoftMaxLaunch,
             wire::RopeLaunch, wire::MatmulLaunch, wire::AttentionLaunch>();

const Entry& entry_of(const wire::Header& header) { return kKernels[static_cast<size_t>(header.kernel)]; }

}  // namespace

bool well_formed(Records records) {
    if (reinterpret_cast<uintptr_t>(records.data()) % alignof(uint64_t) != 0) return false;
    while (records.size() >= sizeof(wire::Header)) {
        const wire::Header& header = first_header(records);
        if (header.kernel >= wire::Kernel::kCount || header.bytes % alignof(uint64_t) != 0 ||
            header.bytes > records.size() || header.bytes < sizeof header + entry_of(header).launch_bytes) {
            return false;
        }
        records = records.subspan(header.bytes);
    }
    return records.empty();
}

void dispatch(stream::Worker& worker, const wire::Header& record) { entry_of(record).run(worker, &record + 1); }

}  // namespace basalt::runtime
