#include "dsp/stream/worker.h"

#include <algorithm>

namespace basalt::stream {
namespace {

Region region_of(const wire::View& view, const Box<4>& box, Tile tile, Room room) {
    uint32_t offset = 0;
    for (uint32_t d = 0; d < 4; ++d) offset += box.origin[d] * view.stride[d];
    Region region(hw::Ddr{view.address} + offset, tile.data, view.element_bytes);
    region.repeat({box.size[0], view.stride[0], view.element_bytes})
        .repeat({box.size[1], view.stride[1], tile.pitch})
        .repeat({box.size[2], view.stride[2], tile.pitch * room.rows_per_plane})
        .repeat({box.size[3], view.stride[3], tile.pitch * room.rows_per_plane * room.planes_per_batch});
    return region;
}

// Covers a run of elements with the fewest boxes: seven at most.
template <class Visit>
void for_each_box(const wire::View& view, uint32_t first, uint32_t count, std::byte* vtcm, Visit visit) {
    while (count > 0) {
        Box<4> box{.origin = {}, .size = {1, 1, 1, 1}};
        for (uint32_t d = 0, rest = first; d < 4; rest /= view.extent[d++]) box.origin[d] = rest % view.extent[d];

        uint32_t elements = 1;
        for (uint32_t d = 0; d < 4; ++d) {
            box.size[d] = std::min(view.extent[d] - box.origin[d], count / elements);
            elements *= box.size[d];
            if (box.size[d] < view.extent[d]) break;
        }
        visit(box, Tile{vtcm, box.size[0] * view.element_bytes});
        first += elements;
        count -= elements;
        vtcm += elements * view.element_bytes;
    }
}

}  // namespace

void Worker::load(Tile tile, const wire::View& view, const Box<4>& box, Room room) {
    Region region = region_of(view, box, tile, room);
    dma.load(region);
}

void Worker::store(const wire::View& view, const Box<4>& box, Tile tile, Room room) {
    Region region = region_of(view, box, tile, room);
    dma.store(region);
}

void Worker::load_run(std::byte* to, const wire::View& view, uint32_t first, uint32_t count) {
    for_each_box(view, first, count, to, [&](const Box<4>& box, Tile tile) { load(tile, view, box); });
}

void Worker::store_run(const wire::View& view, uint32_t first, uint32_t count, std::byte* from) {
    for_each_box(view, first, count, from, [&](const Box<4>& box, Tile tile) { store(view, box, tile); });
}

}  // namespace basalt::stream
