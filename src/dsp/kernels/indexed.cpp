// GET_ROWS and SET_ROWS: a descriptor for each row, at an address that an index tensor gives.
#include "dsp/kernels/convert.h"
#include "dsp/kernels/dequantise.h"
#include "dsp/kernels/indices.h"

namespace basalt::kernels {
namespace {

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

class GetRows {
public:
    GetRows(Worker& worker, const wire::GetRowsLaunch& launch)
        : worker_(worker),
          launch_(launch),
          indices_(worker, launch.indices, launch.index_slots, launch.table.extent[1]) {}

    void load(const Step<4>& step) const {
        const Tile rows = worker_.tile(launch_.table_slots, step.slot);
        if (!launch_.indices.present) return worker_.load(rows, launch_.table, step.box);

        indices_.fetch_now(step.box, step.slot);
        indices_.for_each(step.box, step.slot, [&](uint32_t i, uint32_t row) {
            if (row < launch_.packed_rows) return load_lane(rows.row(i), row_of(step.box, row));
            worker_.load(rows.from_row(i), launch_.table, row_of(step.box, row));
        });
    }

    void compute(const Step<4>& step) const {
        const Tile from = worker_.tile(launch_.table_slots, step.slot);
        const Tile to = worker_.tile(launch_.list_slots, step.slot);
        const uint32_t rows = rows_in(step.box);
        if (!is_quantised(launch_.table_type)) {
            return convert_rows(to, launch_.list_type, from, launch_.table_type, rows, launch_.table.element_bytes);
        }
        const auto plain = [&](uint32_t i) {
            dequantise(to.row(i), from.row(i), launch_.table_type, step.box.size[0], launch_.table.element_bytes,
                       launch_.block_values);
        };
        if (launch_.packed_rows == 0) {
            for (uint32_t i = 0; i < rows; ++i) plain(i);
            return;
        }
        indices_.for_each(step.box, step.slot, [&](uint32_t i, uint32_t row) {
            if (row >= launch_.packed_rows) return plain(i);
            dequantise_lane(to.row(i), from.row(i), launch_.table_type, step.box.size[0],
                            row % wire::kPanelRows >= I32::kLanes);
        });
    }

    void store(const Step<4>& step) const {
        Box<4> box = step.box;
        box.origin[0] *= launch_.block_values;
        box.size[0] *= launch_.block_values;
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
        : worker_(worker),
          launch_(launch),
          indices_(worker, launch.indices, launch.index_slots, launch.table.extent[1]) {}

    void load(const Step<4>& step) const {
        indices_.load(step.box, step.slot);
        worker_.load(worker_.tile(launch_.list_slots, step.slot), launch_.list, step.box);
    }

    void compute(const Step<4>& step) const {
        indices_.read(step.box, step.slot);
        convert_rows(worker_.tile(launch_.table_slots, step.slot), launch_.table_type,
                     worker_.tile(launch_.list_slots, step.slot), launch_.list_type, rows_in(step.box),
                     launch_.list.element_bytes);
    }

    void store(const Step<4>& step) const {
        const Tile rows = worker_.tile(launch_.table_slots, step.slot);
        indices_.for_each(step.box, step.slot, [&](uint32_t i, uint32_t row) {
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
