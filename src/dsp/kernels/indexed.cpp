// GET_ROWS and SET_ROWS: a descriptor for each row, at an address that an index tensor gives.
#include "dsp/kernels/convert.h"
#include "dsp/kernels/formats/formats.h"

namespace basalt::kernels {
namespace {

// A step's indices, brought to the scratch for the scalar core to read.
class Indices {
public:
    Indices(Worker& worker, const wire::IndexedLaunch& launch) : worker_(worker), launch_(launch) {}

    // An index tensor has one dimension less than the list, and may be broadcast over its planes.
    void load(const Step<4>& step) const {
        const auto& [origin, size] = step.box;
        const wire::View& view = launch_.indices;
        worker_.load(worker_.tile(launch_.index_slots, step.slot), view,
                     {{origin[1], origin[2] % view.extent[1], origin[3] % view.extent[2], 0}, {size[1], 1, 1, 1}});
    }

    void read(const Step<4>& step) const {
        copy_vectors(scratch(step), worker_.tile(launch_.index_slots, step.slot).data,
                     step.box.size[1] * launch_.indices.element_bytes);
    }

    // Calls visit(i, row) for each index that names a row of the table. The others fail the graph.
    template <class Visit>
    void for_each(const Step<4>& step, Visit visit) const {
        for (uint32_t i = 0; i < step.box.size[1]; ++i) {
            const int64_t index = launch_.indices.element_bytes == sizeof(int64_t)
                                      ? reinterpret_cast<const int64_t*>(scratch(step))[i]
                                      : reinterpret_cast<const int32_t*>(scratch(step))[i];
            if (index >= 0 && index < launch_.table.extent[1]) {
                visit(i, static_cast<uint32_t>(index));
            } else {
                worker_.outcome.status = wire::Status::kIndexOutOfRange;
                worker_.outcome.index = index;
            }
        }
    }

private:
    [[nodiscard]] std::byte* scratch(const Step<4>& step) const {
        return worker_.scratch + step.slot * (wire::kScratchBytes / 2);
    }

    Worker& worker_;
    const wire::IndexedLaunch& launch_;
};

Box<4> row_of(Box<4> box, uint32_t row) {
    box.origin[1] = row;
    box.size[1] = 1;
    return box;
}

// Both tiles' pitches hold the same number of values, so all the rows convert in one pass.
void convert_rows(Tile to, Type to_type, Tile from, Type from_type, uint32_t rows, uint32_t from_element_bytes) {
    if (to_type == from_type) return copy_vectors(to.data, from.data, rows * from.pitch);
    convert(to.data, to_type, from.data, from_type, rows * from.pitch / from_element_bytes);
}

template <class Values>
void dequantise(std::byte* to, const std::byte* from, uint32_t blocks, uint32_t block_bytes, uint32_t scale_at,
                Values values) {
    for (uint32_t b = 0; b < blocks; ++b, from += block_bytes) {
        const F32 scale = widen_interleaved(broadcast_first(load_unaligned<F16>(from + scale_at))).lo;
        store_at(to, b, to_float(values(from)) * scale);
    }
}

class GetRows {
public:
    GetRows(Worker& worker, const wire::GetRowsLaunch& launch)
        : worker_(worker), launch_(launch), indices_(worker, launch) {}

    void load(const Step<4>& step) const {
        indices_.load(step);
        worker_.dma.drain();
        indices_.read(step);
        const Tile rows = worker_.tile(launch_.table_slots, step.slot);
        indices_.for_each(step, [&](uint32_t i, uint32_t row) {
            if (row < launch_.packed_rows) return load_lane(rows.row(i), row_of(step.box, row));
            worker_.load(rows.from_row(i), launch_.table, row_of(step.box, row));
        });
    }

    void compute(const Step<4>& step) const {
        const Tile from = worker_.tile(launch_.table_slots, step.slot);
        const Tile to = worker_.tile(launch_.list_slots, step.slot);
        if (!is_quantised(launch_.table_type)) {
            return convert_rows(to, launch_.list_type, from, launch_.table_type, step.box.size[1],
                                launch_.table.element_bytes);
        }
        with_format(launch_.table_type, [&]<Format F>(F) {
            indices_.for_each(step, [&](uint32_t i, uint32_t row) {
                const uint32_t blocks = step.box.size[0];
                if (row >= launch_.packed_rows) {
                    return dequantise(to.row(i), from.row(i), blocks, block_bytes(F::kType), 0, F::block_values);
                }
                const bool upper = row % wire::kPanelRows >= I32::kLanes;
                const uint32_t lane_bytes = panel_lane_bytes(F::kType);
                dequantise(to.row(i), from.row(i), blocks, lane_bytes, lane_bytes - (upper ? 1 : 2) * kScaleBytes,
                           [&](const std::byte* lane) { return F::lane_values(lane, upper); });
            });
        });
    }

    void store(const Step<4>& step) const {
        Box<4> box = step.box;
        if (is_quantised(launch_.table_type)) {
            box.origin[0] *= wire::kBlockValues;
            box.size[0] *= wire::kBlockValues;
        }
        worker_.store(launch_.list, box, worker_.tile(launch_.list_slots, step.slot));
    }

private:
    // A repacked row is one word from each vector of its panels.
    void load_lane(std::byte* to, const Box<4>& row) const {
        const wire::View& table = launch_.table;
        const uint32_t panel = panel_bytes(launch_.table_type);
        const uint32_t offset = row.origin[3] * table.stride[3] + row.origin[2] * table.stride[2] +
                                (row.origin[1] - row.origin[1] % wire::kPanelRows) * table.stride[1] +
                                row.origin[0] * panel + row.origin[1] % I32::kLanes * sizeof(int32_t);
        stream::Region region(Ddr{table.address} + offset, to, sizeof(int32_t));
        worker_.dma.load(region.repeat({row.size[0] * (panel / kVectorBytes), kVectorBytes, sizeof(int32_t)}));
    }

    Worker& worker_;
    const wire::GetRowsLaunch& launch_;
    Indices indices_;
};

class SetRows {
public:
    SetRows(Worker& worker, const wire::SetRowsLaunch& launch)
        : worker_(worker), launch_(launch), indices_(worker, launch) {}

    void load(const Step<4>& step) const {
        indices_.load(step);
        worker_.load(worker_.tile(launch_.list_slots, step.slot), launch_.list, step.box);
    }

    void compute(const Step<4>& step) const {
        indices_.read(step);
        convert_rows(worker_.tile(launch_.table_slots, step.slot), launch_.table_type,
                     worker_.tile(launch_.list_slots, step.slot), launch_.list_type, step.box.size[1],
                     launch_.list.element_bytes);
    }

    void store(const Step<4>& step) const {
        const Tile rows = worker_.tile(launch_.table_slots, step.slot);
        indices_.for_each(step, [&](uint32_t i, uint32_t row) {
            worker_.store(launch_.table, row_of(step.box, row), rows.from_row(i));
        });
    }

private:
    Worker& worker_;
    const wire::SetRowsLaunch& launch_;
    Indices indices_;
};

}  // namespace

void run(Worker& worker, const wire::GetRowsLaunch& launch) {
    run_pipeline(worker, launch.grid, 1, GetRows(worker, launch));
}

void run(Worker& worker, const wire::SetRowsLaunch& launch) {
    run_pipeline(worker, launch.grid, 1, SetRows(worker, launch));
}

}  // namespace basalt::kernels
