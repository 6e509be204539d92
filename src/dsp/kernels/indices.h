#pragma once

#include "dsp/kernels/convert.h"

namespace basalt::kernels {

// The index of each row of a box, brought through VTCM to the scratch for the scalar core to read.
class Indices {
public:
    Indices(Worker& worker, const wire::View& view, const wire::Slots& slots, uint32_t table_rows)
        : worker_(worker), view_(view), slots_(slots), table_rows_(table_rows) {}

    // An index tensor lacks the box's dimension 0, and may repeat over its planes.
    void load(const Box<4>& rows, uint32_t slot) const {
        const auto& [origin, size] = rows;
        worker_.load(
            {worker_.tile(slots_, slot).data, size[1] * view_.element_bytes}, view_,
            {{origin[1], origin[2] % view_.extent[1], origin[3] % view_.extent[2], 0}, {size[1], size[2], 1, 1}});
    }

    void read(const Box<4>& rows, uint32_t slot) const {
        copy_vectors(scratch(slot), worker_.tile(slots_, slot).data, rows_in(rows) * view_.element_bytes);
    }

    // For loads whose addresses depend on the indices.
    void fetch_now(const Box<4>& rows, uint32_t slot) const {
        load(rows, slot);
        worker_.dma.drain();
        read(rows, slot);
    }

    [[nodiscard]] int64_t at(uint32_t slot, uint32_t i) const {
        if (view_.element_bytes == sizeof(int64_t)) return reinterpret_cast<const int64_t*>(scratch(slot))[i];
        return reinterpret_cast<const int32_t*>(scratch(slot))[i];
    }

    // An index that names no row of the table fails the graph.
    [[nodiscard]] bool check(int64_t index) const {
        if (index >= 0 && index < table_rows_) return true;
        worker_.outcome.status = wire::Status::kIndexOutOfRange;
        worker_.outcome.index = index;
        return false;
    }

    // Calls visit(i, row of the table) for each row of the box whose index passes that check.
    template <class Visit>
    void for_each(const Box<4>& rows, uint32_t slot, Visit visit) const {
        for (uint32_t i = 0; i < rows_in(rows); ++i) {
            if (const int64_t index = at(slot, i); check(index)) visit(i, static_cast<uint32_t>(index));
        }
    }

private:
    [[nodiscard]] std::byte* scratch(uint32_t slot) const { return worker_.scratch + slot * (wire::kScratchBytes / 2); }

    Worker& worker_;
    const wire::View& view_;
    const wire::Slots& slots_;
    uint32_t table_rows_;
};

}  // namespace basalt::kernels
