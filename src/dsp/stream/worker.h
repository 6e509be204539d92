#pragma once

#include <cstddef>
#include <cstdint>

#include "dsp/stream/channel.h"
#include "wire/calls.h"
#include "wire/geometry.h"

namespace basalt::stream {

// Rows in VTCM.
struct Tile {
    std::byte* data;
    uint32_t pitch;

    [[nodiscard]] std::byte* row(uint32_t number) const { return data + number * pitch; }
    [[nodiscard]] Tile from_row(uint32_t number) const { return {row(number), pitch}; }
};

template <uint32_t Rank>
struct Box {
    wire::Dims<Rank> origin, size;
};

struct Room {
    uint32_t rows_per_plane, planes_per_batch;
};

constexpr uint32_t rows_in(const Box<4>& box) { return box.size[1] * box.size[2] * box.size[3]; }

// What one of the threads that share a launch has to work with.
struct Worker {
    Channel dma;
    uint32_t index = 0;
    uint32_t threads = 0;
    std::byte* vtcm = nullptr;
    std::byte* scratch = nullptr;
    wire::RunReply outcome{};

    [[nodiscard]] Tile tile(const wire::Slots& slots, uint32_t slot = 0) const {
        return {vtcm + slots.offset + slot * slots.slot_stride, slots.pitch};
    }

    // A box of a tensor, whose rows follow one another in the tile.
    void load(Tile tile, const wire::View& view, const Box<4>& box) {
        load(tile, view, box, {box.size[1], box.size[2]});
    }
    void store(const wire::View& view, const Box<4>& box, Tile tile) {
        store(view, box, tile, {box.size[1], box.size[2]});
    }

    // The same, where the tile has room for more than the box.
    void load(Tile tile, const wire::View& view, const Box<4>& box, Room room);
    void store(const wire::View& view, const Box<4>& box, Tile tile, Room room);

    // Elements `first` to `first + count - 1` in the tensor's own order, with no gaps between them in VTCM.
    void load_run(std::byte* to, const wire::View& view, uint32_t first, uint32_t count);
    void store_run(const wire::View& view, uint32_t first, uint32_t count, std::byte* from);
};

}  // namespace basalt::stream
