// ADD_ID: adds to each row the row of a table that its index names, or nothing for an index of -1.
#include <optional>

#include "dsp/kernels/elementwise.h"
#include "dsp/kernels/indices.h"

namespace basalt::kernels {
namespace {

constexpr int64_t kNoRow = -1;

class AddId {
public:
    AddId(Worker& worker, const wire::AddIdLaunch& launch)
        : worker_(worker),
          launch_(launch),
          indices_(worker, launch.indices, launch.index_slots, launch.table.extent[1]) {}

    void load(const Step<4>& step) {
        const Box<4> rows = rows_of(step);
        const auto load_table = [&](Tile to, uint32_t first, uint32_t count) {
            worker_.load(to, launch_.table, {{rows.origin[0], first}, {rows.size[0], count, 1, 1}});
        };
        if (launch_.whole_table) {
            indices_.load(rows, step.slot);
            if (table_.update(step.slot, rows.origin[0])) load_table(table_tile(step), 0, launch_.table.extent[1]);
        } else {
            indices_.fetch_now(rows, step.slot);
            for (uint32_t i = 0; i < rows_in(rows); ++i) {
                if (const auto row = table_row(step, i)) load_table(table_tile(step).from_row(i), *row, 1);
            }
        }
        worker_.load(worker_.tile(launch_.in_slots, step.slot), launch_.in, rows);
    }

    void compute(const Step<4>& step) const {
        const Box<4> rows = rows_of(step);
        const Tile in = worker_.tile(launch_.in_slots, step.slot);
        const Tile out = worker_.tile(launch_.out_slots, step.slot);
        if (launch_.whole_table) indices_.read(rows, step.slot);
        for (uint32_t i = 0; i < rows_in(rows); ++i) {
            if (const auto row = table_row(step, i)) {
                Elementwise{wire::MapOp::kAdd}(out.row(i), in.row(i),
                                               table_tile(step).row(launch_.whole_table ? *row : i), rows.size[0]);
            } else {
                copy_vectors(out.row(i), in.row(i), in.pitch);
            }
        }
    }

    void store(const Step<4>& step) const {
        worker_.store(launch_.out, rows_of(step), worker_.tile(launch_.out_slots, step.slot));
    }

private:
    // The grid has the columns last, so that a thread stays with the same part of the table.
    static Box<4> rows_of(const Step<4>& step) {
        const auto& [origin, size] = step.box;
        return {{origin[3], origin[0], origin[1], origin[2]}, {size[3], size[0], size[1], size[2]}};
    }

    [[nodiscard]] std::optional<uint32_t> table_row(const Step<4>& step, uint32_t i) const {
        const int64_t index = indices_.at(step.slot, i);
        return index != kNoRow && indices_.check(index) ? std::optional<uint32_t>(index) : std::nullopt;
    }

    [[nodiscard]] Tile table_tile(const Step<4>& step) const {
        return worker_.tile(launch_.table_slots, launch_.whole_table ? table_.slot(step.slot) : step.slot);
    }

    Worker& worker_;
    const wire::AddIdLaunch& launch_;
    Indices indices_;
    stream::SharedInput<uint32_t> table_;
};

}  // namespace

void run(Worker& worker, const wire::AddIdLaunch& launch) {
    run_pipeline(worker, launch.grid, 1, AddId(worker, launch));
}

}  // namespace basalt::kernels
