#include "plan/plan.h"

#include <cstring>

namespace basalt::plan {

void Plan::add_record(wire::Kernel kernel, std::span<const std::byte> launch,
                      std::initializer_list<Reference> references, std::span<const std::byte> table) {
    const wire::Header header{kernel, wire::round_up(sizeof header + launch.size() + table.size(), sizeof(uint64_t))};
    const size_t start = records_.size();
    for (const auto part : {std::span<const std::byte>(std::as_bytes(std::span(&header, 1))), launch, table}) {
        records_.insert(records_.end(), part.begin(), part.end());
    }
    records_.resize(start + header.bytes);

    for (const Reference& reference : references) {
        const size_t offset = reinterpret_cast<const std::byte*>(&reference.field) - launch.data();
        bindings_.push_back({start + sizeof header + offset, reference.operand});
    }
    ++launches_;
}

void Plan::bind(const Addresses& addresses, std::vector<std::byte>& records) const {
    const size_t start = records.size();
    records.insert(records.end(), records_.begin(), records_.end());
    for (const Binding& binding : bindings_) {
        uint64_t address = 0;
        std::memcpy(&address, &records_[binding.position], sizeof address);
        address += addresses[binding.operand];
        std::memcpy(&records[start + binding.position], &address, sizeof address);
    }
}

}  // namespace basalt::plan
