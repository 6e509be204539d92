// Ops write straight to the registers. They are ordered so that an old value is read before it is overwritten
// and a new one after it is written; only when no order will do is an old value copied aside.
#include "sim/isa/translate.h"

#include <algorithm>
#include <map>

#include "sim/isa/common.h"

namespace sim::isa {
namespace {

constexpr u16 kZero = offsetof(Registers, zero);
constexpr u16 kVectors = offsetof(Registers, v);
constexpr u16 kHidden = offsetof(Registers, hidden);

struct Place {
    u16 offset = kZero;
    u8 size = 4;
    bool is_new = false;
    u32 immediate = 0;

    bool overlaps(const Place& other) const {
        return offset < other.offset + other.size && other.offset < offset + size;
    }
    // As a set of registers of the vector file that starts at `file`; empty if it lies elsewhere.
    u32 as_set(u16 file) const {
        const u32 number = static_cast<u32>(offset - file) / kVectorSize;
        return number < 32 ? 1U << number : 0;
    }
    bool is_predicate() const { return offset >= predicate(0).value && offset <= predicate(3).value; }
};

// A step with its operands placed. The guard, if there is one, is the last input.
struct Task {
    const Step* step;
    const Instruction* origin;
    std::vector<Place> results;
    std::vector<Place> inputs;
    Op::Handler guard = nullptr;

    bool writes(const Place& place) const {
        return std::ranges::any_of(results, [&](const Place& result) { return result.overlaps(place); });
    }
    bool reads_from(const Task& writer, bool is_new) const {
        return this != &writer && std::ranges::any_of(inputs, [&](const Place& input) {
                   return input.is_new == is_new && writer.writes(input);
               });
    }
};

template <bool sense>
const Op* skip_unless(Cpu& cpu, const Op* op) {
    return op + (detail::read<bool>(cpu, *op, 0) == sense ? 1 : 2);
}

// What a packet does with qfloats, as sets of vector registers.
struct QfloatUse {
    u32 needed = 0;
    u32 just_loaded = 0;
    u32 overwritten = 0;
    u32 produced = 0;
};

constexpr Step kTrackQfloats =
    compute([](Cpu& cpu, u32 needed, u32 just_loaded, u32 overwritten, u32 produced, u32 packet) {
        if (const u32 dropped = (needed & ~cpu.qfloat_registers) | just_loaded) {
            fault("qfloat operand without its hidden bits",
                  "v{}, read at {:#010x}, was last written by a copy, a load or another operation that drops them",
                  std::countr_zero(dropped), packet);
        }
        cpu.qfloat_registers = (cpu.qfloat_registers & ~overwritten) | produced;
    });

Place place_of(const Operand& operand) {
    const auto in_file = [&](size_t file, u32 pitch, u8 size) {
        return Place{u16(file + pitch * operand.value), size};
    };
    switch (operand.kind) {
    case Operand::Kind::general: return in_file(offsetof(Registers, r), 4, 4);
    case Operand::Kind::general_pair: return in_file(offsetof(Registers, r), 4, 8);
    case Operand::Kind::predicate: return in_file(offsetof(Registers, p), 4, 4);
    case Operand::Kind::control: return in_file(offsetof(Registers, c), 4, 4);
    case Operand::Kind::control_pair: return in_file(offsetof(Registers, c), 4, 8);
    case Operand::Kind::vector: return in_file(offsetof(Registers, v), kVectorSize, kVectorSize);
    case Operand::Kind::mask: return in_file(offsetof(Registers, q), kVectorSize, kVectorSize);
    default: return {.immediate = operand.value};
    }
}

class Translator {
public:
    Translator(const Packet& packet, const Table& table) : packet_(packet), table_(table) {}

    Translation run() {
        for (const Instruction& instruction : packet_.instructions) add_tasks(instruction);
        if (table_.chip().has_hidden_qfloat_bits()) track_qfloats();
        forward_vectors();
        while (merge_two_predicate_writes()) {
        }
        while (!tasks_.empty()) emit_next();
        if (packet_.ends_loop0) emit({&kEndLoop0, nullptr, {}, {}});
        if (packet_.ends_loop1) emit({&kEndLoop1, nullptr, {}, {}});
        return std::move(translation_);
    }

private:
    Place new_temporary(u8 size) {
        if (temporaries_used_ == std::tuple_size_v<decltype(Registers::temporaries)>) {
            throw std::logic_error("a packet needs too many temporaries");
        }
        return {u16(offsetof(Registers, temporaries) + kVectorSize * temporaries_used_++), size, true};
    }

    void add_tasks(const Instruction& instruction) {
        const Definition* definition = table_.find(instruction.name);
        if (!definition) {
            fault(table_.rule_against(instruction.name), "{} at {:#010x}", instruction.name, packet_.address);
        }
        translation_.uses_hvx |= instruction.name.starts_with("V6_");

        std::vector<Operand> operands = instruction.operands;
        Place guard = place_of({Operand::Kind::predicate, 0});
        const auto named_guard = std::ranges::find(operands, Operand::Kind::predicate, &Operand::kind);
        if (definition->is_conditional && named_guard != operands.end()) {
            guard = place_of(*named_guard);
            operands.erase(named_guard);
        }
        guard.is_new = definition->condition.is_new;

        named_temporaries_.clear();
        for (const Step& step : definition->steps) {
            Task& task = tasks_.emplace_back(Task{&step, &instruction, {}, {}});
            for (int i = 0; i < step.operand_count; ++i) {
                const Place place = place_arg(step.args[i], step.sizes[i], operands);
                if (place.size != step.sizes[i]) throw std::logic_error(instruction.name + " misfits its operands");
                (i < step.result_count ? task.results : task.inputs).push_back(place);
            }
            if (!definition->is_conditional) continue;
            task.guard = definition->condition.sense ? skip_unless<true> : skip_unless<false>;
            task.inputs.push_back(guard);
        }
    }

    Place place_arg(const Arg& arg, u8 size, const std::vector<Operand>& operands) {
        switch (arg.kind) {
        case Arg::Kind::fixed: return {u16(arg.value), size, arg.is_new};
        case Arg::Kind::constant: return {.immediate = arg.value};
        case Arg::Kind::this_packet: return {.immediate = packet_.address};
        case Arg::Kind::next_packet: return {.immediate = packet_.address + packet_.size};
        case Arg::Kind::hidden: return {u16(kHidden + kVectorSize * operands.at(arg.value).value), kVectorSize};
        case Arg::Kind::circular_start:
            return place_of({Operand::Kind::control, operands.at(arg.value).value - kM0 + kCs0});
        case Arg::Kind::temporary:
            if (!named_temporaries_.contains(arg.value)) named_temporaries_[arg.value] = new_temporary(size).offset;
            return {named_temporaries_[arg.value], size, true};
        case Arg::Kind::operand: break;
        }
        Place place = place_of(operands.at(arg.value));
        place.is_new = arg.is_new;
        place.immediate <<= arg.shift;
        return place;
    }

    // Before the packet runs, checks that its qfloat operands still have their hidden bits, and notes which will next.
    void track_qfloats() {
        QfloatUse use;
        for (const Task& task : tasks_) {
            if (task.step->forwarding != Forwarding::none) continue;
            for (const Place& input : task.inputs) note_qfloat_read(input.as_set(kHidden), use);
        }
        for (const Task& task : tasks_) {
            if (!task.guard) note_vector_writes(task, use);
        }
        emit_tracking(use, nullptr);
        for (const Task& task : tasks_) {
            if (!task.guard) continue;
            QfloatUse conditional;
            note_vector_writes(task, conditional);
            emit_tracking(conditional, &task);
        }
    }

    // The operand may come from a .tmp copy, which forwards hidden bits, or from a .cur or .tmp load, which has none.
    void note_qfloat_read(u32 operand, QfloatUse& use) const {
        const auto forwarder_in = [&](u16 file) {
            return std::ranges::find_if(tasks_, [&](const Task& task) {
                return task.step->forwarding != Forwarding::none && (task.results[0].as_set(file) & operand);
            });
        };
        if (const auto copy = forwarder_in(kHidden); copy != tasks_.end()) {
            use.needed |= copy->inputs[0].as_set(kHidden);
        } else {
            (forwarder_in(kVectors) == tasks_.end() ? use.needed : use.just_loaded) |= operand;
        }
    }

    static void note_vector_writes(const Task& task, QfloatUse& use) {
        if (task.step->forwarding == Forwarding::temporary) return;
        for (const Place& result : task.results) {
            use.overwritten |= result.as_set(kVectors);
            use.produced |= result.as_set(kHidden);
        }
    }

    void emit_tracking(const QfloatUse& use, const Task* guarded) {
        if ((use.needed | use.just_loaded | use.overwritten) == 0) return;
        Task task{&kTrackQfloats, nullptr, {}, {}, guarded ? guarded->guard : nullptr};
        for (const u32 value : {use.needed, use.just_loaded, use.overwritten, use.produced, packet_.address}) {
            task.inputs.push_back({.immediate = value});
        }
        if (guarded) task.inputs.push_back(guarded->inputs.back());
        emit(task);
    }

    // Other instructions read a .cur or .tmp result under the register's plain name.
    void forward_vectors() {
        for (Task& producer : tasks_) {
            if (producer.step->forwarding == Forwarding::none) continue;
            Place& result = producer.results[0];
            const Place named = result;
            if (producer.step->forwarding == Forwarding::temporary) {
                result = new_temporary(kVectorSize);
                if (producer.guard) emit_copy(result, named);
            }
            for (Task& consumer : tasks_) {
                if (consumer.origin == producer.origin) continue;
                for (Place& input : consumer.inputs) {
                    if (!input.is_new && input.overlaps(named)) input = {result.offset, result.size, true};
                }
            }
        }
    }

    // Several writes to one predicate are ANDed.
    bool merge_two_predicate_writes() {
        std::map<u16, Place*> first_writes;
        for (Task& task : tasks_) {
            for (Place& second : task.results) {
                if (!second.is_predicate()) continue;
                const auto [first, is_first] = first_writes.emplace(second.offset, &second);
                if (is_first) continue;
                const Place merged = second;
                *first->second = new_temporary(4);
                second = new_temporary(4);
                tasks_.push_back({&kAnd, nullptr, {merged}, {*first->second, second}});
                return true;
            }
        }
        return false;
    }

    bool is_ready(const Task& task) const {
        return std::ranges::none_of(tasks_, [&](const Task& other) {
            const bool must_follow = task.step->effect != Effect::none && other.step->effect == task.step->effect;
            return task.reads_from(other, true) || (must_follow && &other < &task);
        });
    }

    bool is_harmless(const Task& task) const {
        return std::ranges::none_of(tasks_, [&](const Task& other) { return other.reads_from(task, false); });
    }

    void emit_next() {
        auto next = std::ranges::find_if(tasks_, [&](const Task& task) { return is_ready(task) && is_harmless(task); });
        if (next == tasks_.end()) next = std::ranges::find_if(tasks_, [&](const Task& task) { return is_ready(task); });
        if (next == tasks_.end()) fault("invalid packet", "its new values form a cycle at {:#010x}", packet_.address);

        const Task task = std::move(*next);
        tasks_.erase(next);
        for (Task& other : tasks_) {
            for (Place& input : other.inputs) {
                if (input.is_new || !task.writes(input)) continue;
                const Place saved = new_temporary(input.size);
                emit_copy(saved, input);
                input = saved;
            }
        }
        emit(task);
    }

    void emit_copy(const Place& to, const Place& from) {
        emit({to.size == 4 ? &kMove : to.size == 8 ? &kMovePair : &kMoveVector, nullptr, {to}, {from}});
    }

    void emit(const Task& task) {
        if (task.guard) translation_.ops.push_back({task.guard, packet_.address, {task.inputs.back().offset}, {}});
        Op op{task.step->run, packet_.address, {}, {}};
        for (size_t i = 0; i < task.step->operand_count; ++i) {
            const Place& place = i < task.results.size() ? task.results[i] : task.inputs[i - task.results.size()];
            op.offsets[i] = place.offset;
            op.immediates[i] = place.immediate;
        }
        translation_.ops.push_back(op);
        translation_.ends_block |= task.step->effect == Effect::control;
    }

    const Packet& packet_;
    const Table& table_;
    std::vector<Task> tasks_;
    std::map<u32, u16> named_temporaries_;
    size_t temporaries_used_ = 0;
    Translation translation_;
};

}  // namespace

Translation translate(const Packet& packet, const Table& table) { return Translator(packet, table).run(); }

}  // namespace sim::isa
