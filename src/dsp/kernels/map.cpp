// The map engine: any elementwise op, on operands of any strides and broadcast. Each input becomes a dense array in the
// order of the output's tile, so the arithmetic sees full vectors whatever the shape.
#include "dsp/kernels/arrange.h"
#include "dsp/kernels/convert.h"
#include "dsp/kernels/elementwise.h"

namespace basalt::kernels {
namespace {

class Map {
public:
    using MapStep = Step<wire::kMaxRank>;

    Map(Worker& worker, const wire::MapLaunch& launch)
        : worker_(worker),
          launch_(launch),
          arrangers_{Arranger(worker, launch.arrangement[0].offsets, launch.in[0].element_bytes),
                     Arranger(worker, launch.arrangement[1].offsets, launch.in[1].element_bytes)} {}

    void load(const MapStep& step) {
        // A plain copy is stored straight from its input's slots.
        if (moves_only()) worker_.dma.fence();
        for (uint32_t i = 0; i < launch_.inputs; ++i) {
            const wire::MapOperand& in = launch_.in[i];
            const Key key = key_of(in, step);
            if (!shared_[i].update(step.slot, key)) continue;
            stream::Region region = region_of(in, key, step, worker_.tile(in.staged, shared_[i].slot(step.slot)).data);
            worker_.dma.load(region);
        }
    }

    void compute(const MapStep& step) {
        const wire::MapOperand& out = launch_.out;
        out_key_ = key_of(out, step);
        const uint32_t count = out_key_.staged_span / out.element_bytes;
        if (moves_only()) {
            result_ = dense_input(0, step);
            return;
        }
        result_ = worker_.tile(out.staged, step.slot).data;
        if (launch_.op == wire::MapOp::kZero) return fill(result_, count * out.element_bytes, zero<U8>());
        if (launch_.op == wire::MapOp::kCopy) {
            return convert(result_, out.type, dense_input(0, step), launch_.in[0].type, count);
        }

        const std::byte* a = float_input(0, step);
        const std::byte* b = launch_.inputs > 1 ? float_input(1, step) : nullptr;
        std::byte* floats = out.type == Type::kF32 ? result_ : worker_.tile(out.floats).data;
        Elementwise{launch_.op, launch_.scale, launch_.bias}(floats, a, b, count);
        if (floats != result_) convert(result_, out.type, floats, Type::kF32, count);
    }

    void store(const MapStep& step) {
        stream::Region region = region_of(launch_.out, out_key_, step, result_);
        worker_.dma.store(region);
    }

private:
    // Where an operand's box begins, and how much of it there is. Broadcast dimensions change neither.
    struct Key {
        uint32_t offset, staged_span;
        bool operator==(const Key&) const = default;
    };

    [[nodiscard]] bool moves_only() const {
        return launch_.op == wire::MapOp::kCopy && launch_.in[0].type == launch_.out.type;
    }

    [[nodiscard]] Key key_of(const wire::MapOperand& operand, const MapStep& step) const {
        Key key{.offset = 0, .staged_span = operand.element_bytes};
        for (uint32_t d = 0; d < launch_.rank; ++d) {
            key.offset += step.box.origin[d] * operand.stride[d];
            key.staged_span += (step.box.size[d] - 1) * operand.staged_stride[d];
        }
        return key;
    }

    [[nodiscard]] stream::Region region_of(const wire::MapOperand& operand, Key key, const MapStep& step,
                                           std::byte* vtcm) const {
        stream::Region region(Ddr{operand.address} + key.offset, vtcm, operand.element_bytes);
        for (uint32_t d = 0; d < launch_.rank; ++d) {
            if (operand.staged_stride[d] != 0) {
                region.repeat({step.box.size[d], operand.stride[d], operand.staged_stride[d]});
            }
        }
        return region;
    }

    // Later steps may share an input, so it is always made ready for a full tile.
    std::byte* dense_input(uint32_t i, const MapStep& step) {
        const wire::MapOperand& in = launch_.in[i];
        const wire::Arrangement& how = launch_.arrangement[i];
        const uint32_t slot = shared_[i].slot(step.slot);
        std::byte* staged = worker_.tile(in.staged, slot).data;
        if (how.kind == wire::Arrangement::Kind::kNone) return staged;

        std::byte* arranged = worker_.tile(how.arranged, slot).data;
        if (!shared_[i].fresh(step.slot)) return arranged;
        if (how.kind == wire::Arrangement::Kind::kRepeat) {
            for (uint32_t at = 0; at < launch_.tile_elements * in.element_bytes; at += how.staged_bytes) {
                copy_vectors(arranged + at, staged, how.staged_bytes);
            }
        } else {
            arrangers_[i](arranged, {staged, how.staged_bytes});
        }
        return arranged;
    }

    const std::byte* float_input(uint32_t i, const MapStep& step) {
        const wire::MapOperand& in = launch_.in[i];
        const std::byte* dense = dense_input(i, step);
        if (in.type == Type::kF32) return dense;
        std::byte* floats = worker_.tile(in.floats).data;
        if (shared_[i].fresh(step.slot)) convert(floats, Type::kF32, dense, in.type, launch_.tile_elements);
        return floats;
    }

    Worker& worker_;
    const wire::MapLaunch& launch_;
    std::array<stream::SharedInput<Key>, 2> shared_;
    std::array<Arranger, 2> arrangers_;
    Key out_key_{};
    std::byte* result_ = nullptr;
};

}  // namespace

void run(Worker& worker, const wire::MapLaunch& launch) { run_pipeline(worker, launch.grid, 1, Map(worker, launch)); }

}  // namespace basalt::kernels
