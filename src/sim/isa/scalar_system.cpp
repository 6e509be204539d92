// Control registers, waiting, cache maintenance and DMA.
#include "sim/isa/common.h"
#include "sim/isa/table.h"
#include "sim/timing/costs.h"

namespace sim::isa {
namespace {

// Reading a clock ends the block, whose cycles have all been charged by then.
void define_counter(Table& table, const std::string& name, const Step& read) {
    table.add("A4_tfrcpp:" + name, read);
    table.add("A2_tfrcrr:" + name + "LO", {read(temp()), compute([](u64 s) { return even<u32>(s); })(0, temp())});
    table.add("A2_tfrcrr:" + name + "HI", {read(temp()), compute([](u64 s) { return odd<u32>(s); })(0, temp())});
}

void define_control_registers(Table& table) {
    table.add("A2_tfrcrr{,:USR} A2_tfrrcr", kMove);
    table.add("A4_tfrcpp A4_tfrpcp", kMovePair);
    table.add("A2_tfrcrr:PC", kMove(0, kThisPacket));
    table.add("A2_tfrrcr:USR", compute([](u32 usr) {
                  if (field(usr, 23, 22) != 0) fault("not simulated", "USR {:#010x} selects directed rounding", usr);
                  return usr;
              }));

    constexpr Step kJoinBytes =
        compute([](u32 p0, u32 p1, u32 p2, u32 p3) { return p0 | p1 << 8 | p2 << 16 | p3 << 24; });
    constexpr Step kByte = compute([](Word s, s32 i) { return s.ub(i); });
    table.add("A2_tfrcrr:P3_0", kJoinBytes(0, predicate(0), predicate(1), predicate(2), predicate(3)));
    table.add("A2_tfrrcr:P3_0", {kByte(predicate(0), 1, imm(0)), kByte(predicate(1), 1, imm(1)),
                                 kByte(predicate(2), 1, imm(2)), kByte(predicate(3), 1, imm(3))});

    define_counter(table, "UPCYCLE", steer([](Cpu& cpu) { return cpu.clock; }));
    define_counter(table, "PKTCOUNT", steer([](Cpu& cpu) { return cpu.packets; }));
    define_counter(table, "UTIMER", steer([](Cpu& cpu) { return timing::timer_ticks(cpu.machine.chip, cpu.clock); }));
}

void pause(Cpu& cpu, u32 cycles, u32 address) {
    const bool is_spinning = cpu.spin.pause_address == address && !cpu.spin.has_stored;
    if (is_spinning) {
        const u64 waited = cpu.packets - cpu.spin.packets_at_pause;
        cpu.machine.counters.packets -= waited;
        cpu.machine.counters.wait_packets += waited;
    }
    cpu.spin = {
        .pause_address = address, .packets_at_pause = cpu.packets, .rounds = is_spinning ? cpu.spin.rounds + 1 : 0};
    cpu.clock += cycles;
}

void define_ordering(Table& table) {
    table.add("J2_pause",
              steer([](Cpu& cpu, u32 cycles, u32 address) { pause(cpu, cycles, address); })(0, kThisPacket));
    // Stores are visible to other threads at once, so only the DMA engine's need of a release is tracked.
    table.add("R6_release_{at,st}_vi Y2_{barrier,syncht}", access([](Cpu& cpu) { cpu.has_released = true; }));
    table.add("Y2_isync", Definition());
}

void define_cache(Table& table) {
    constexpr Step kMaintain = access([](Cpu& cpu, u32 address, bool clean, bool invalidate) {
        cpu.memory.maintain_cache(address, 1, {clean, invalidate});
    });
    table.add("Y2_dccleana", kMaintain(0, imm(true), imm(false)));
    table.add("Y2_dcinva", kMaintain(0, imm(false), imm(true)));
    table.add("Y2_dccleaninva", kMaintain(0, imm(true), imm(true)));
    table.add("Y2_dczeroa", access([](Cpu& cpu, u32 address) { cpu.store(address & ~31U, std::array<u8, 32>{}); }));
    // A prefetch cannot fault, and the clock knows nothing of cache misses.
    table.add("Y2_dcfetchbo Y{4,5}_l2fetch", Definition());
}

void require_release(Cpu& cpu, u32 descriptor) {
    if (!std::exchange(cpu.has_released, false)) {
        fault("bad DMA descriptor", "{:#010x} is issued with no release before it", descriptor);
    }
}

void define_dma(Table& table) {
    table.add("Y6_dmstart", steer([](Cpu& cpu, u32 descriptor) {
                  require_release(cpu, descriptor);
                  cpu.machine.dma.start(descriptor);
              }));
    table.add("Y6_dmlink", steer([](Cpu& cpu, u32 tail, u32 descriptor) {
                  require_release(cpu, descriptor);
                  cpu.machine.dma.link(tail, descriptor);
              }));
    table.add("Y6_dmpoll", steer([](Cpu& cpu) { return u32{cpu.machine.dma.poll_is_running()}; }));
    table.add("Y6_dmwait", steer([](Cpu& cpu) {
                  cpu.clock = cpu.machine.dma.wait();
                  return 0U;
              }));
}

}  // namespace

void define_system(Table& table) {
    define_control_registers(table);
    define_ordering(table);
    define_cache(table);
    define_dma(table);
}

}  // namespace sim::isa
