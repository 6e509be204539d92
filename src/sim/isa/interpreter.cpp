#include "sim/isa/interpreter.h"

#include "sim/isa/translate.h"
#include "sim/timing/costs.h"

namespace sim::isa {
namespace {

const Op* leave_block(Cpu&, const Op*) { return nullptr; }

void check_stack(const Cpu& cpu) {
    if (cpu.r[kSp] >= cpu.stack_limit) return;
    fault("stack overflow", "the stack pointer {:#010x} is {} bytes below the stack", cpu.r[kSp],
          cpu.stack_limit - cpu.r[kSp]);
}

}  // namespace

Interpreter::Interpreter(Machine& machine, bool is_profiling)
    : machine_(machine), disassembler_(machine.chip), recent_(kRecentBlocks), is_profiling_(is_profiling) {}

void Interpreter::forget_code() {
    blocks_.clear();
    blocks_since_pause_.clear();
    recent_.assign(kRecentBlocks, nullptr);
}

Packet Interpreter::fetch(u32 address) {
    const Region& region = machine_.memory.region_near(address);
    const u32 offset = address - region.base;
    if (address % 4 != 0 || u64{offset} + 4 > region.code_size) fault("jump outside code", "to {:#010x}", address);
    const std::span words(reinterpret_cast<const u32*>(region.at(address)), (region.code_size - offset) / 4);
    std::optional<Packet> packet = disassembler_.decode(words, address);
    if (!packet) {
        fault("unknown instruction", "the packet at {:#010x}, which starts {:#010x}, is not valid on {}", address,
              words[0], machine_.chip.name);
    }
    return std::move(*packet);
}

Interpreter::Block Interpreter::translate_block(u32 address) {
    Block block{.address = address, .end = address, .ops = {}};
    for (bool has_ended = false; !has_ended && block.packets < kMaxBlockPackets; ++block.packets) {
        try {
            const Packet packet = fetch(block.end);
            const Translation translation = translate(packet, Table::of(machine_.chip));
            block.ops.insert(block.ops.end(), translation.ops.begin(), translation.ops.end());
            block.end += packet.size;
            block.cycles += timing::packet_cycles(translation.uses_hvx);
            has_ended = translation.ends_block;
        } catch (const Fault&) {
            // A bad packet is a fault only once it is reached, at the start of a block of its own.
            if (block.packets == 0) throw;
            break;
        }
    }
    block.ops.push_back({leave_block, block.end, {}, {}});
    return block;
}

const Interpreter::Block& Interpreter::block_at(u32 address) {
    const Block*& recent = recent_[address / 4 % kRecentBlocks];
    if (!recent || recent->address != address) [[unlikely]] {
        auto found = blocks_.find(address);
        if (found == blocks_.end()) found = blocks_.emplace(address, translate_block(address)).first;
        recent = &found->second;
    }
    return *recent;
}

void Interpreter::run(Cpu& cpu, u64 deadline) {
    Counters& counters = machine_.counters;
    machine_.dma.switch_to(cpu.id, cpu.clock);
    while (cpu.clock < deadline && cpu.pc >= kLowestCodeAddress) {
        const Block& block = block_at(cpu.pc);
        const u64 wait_packets = counters.wait_packets;
        cpu.pc = block.end;
        cpu.has_jumped = false;
        cpu.clock += block.cycles;
        cpu.packets += block.packets;
        counters.packets += block.packets;

        const Op* op = block.ops.data();
        try {
            while (const Op* next = op->run(cpu, op)) op = next;
            op = block.ops.data();
            check_stack(cpu);
        } catch (const Fault&) {
            cpu.pc = op->packet_address;
            check_stack(cpu);  // the likelier cause of whatever else went wrong
            throw;
        }
        if (is_profiling_) [[unlikely]] {
            profile(cpu, block, counters.wait_packets - wait_packets);
        }
    }
}

// A pause may reveal that the blocks since the last one were waiting.
void Interpreter::profile(const Cpu& cpu, const Block& block, u64 waited) {
    profile_[block.address] += block.packets;
    std::vector<const Block*>& suspects = blocks_since_pause_[cpu.id];
    suspects.push_back(&block);
    if (waited != 0) {
        for (const Block* spun : suspects) profile_[spun->address] -= spun->packets;
    }
    if (cpu.spin.has_stored || cpu.spin.packets_at_pause == cpu.packets) suspects.clear();
}

}  // namespace sim::isa
