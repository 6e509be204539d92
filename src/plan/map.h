// Plans launches of the map engine.
#pragma once

#include <optional>
#include <vector>

#include "plan/job.h"

namespace basalt::plan {

// Some or all of one of the node's tensors.
struct Part {
    uint32_t operand;
    wire::Type type;
    wire::View view;

    Part(const Job& job, uint32_t number);

    // Elements `first` to `first + count - 1` along one dimension.
    [[nodiscard]] Part slice(uint32_t dimension, uint32_t first, uint32_t count) const;
};

// One direction through the elements, with the stride of the output and then of each input.
struct Axis {
    uint32_t extent;
    std::array<uint32_t, 3> stride;
};

struct Map {
    wire::MapOp op;
    Part out;
    std::vector<Part> in;
    float scale = 1;
    float bias = 0;
};

// The inputs have the output's shape, but for the last, whose extents may divide the output's.
void add_map(const Job& job, const Map& map);

void add_map(const Job& job, const Map& map, std::vector<Axis> axes);

// Axes that pair the elements of two parts in order, if their shapes have a common refinement.
std::optional<std::vector<Axis>> reshaping_axes(const Part& out, const Part& in);

}  // namespace basalt::plan
