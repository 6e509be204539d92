"""Prove that a v79 or later DSP library never reads qfloat from a register that may have lost its hidden bits.

Those bits survive only from a qfloat result to its use. LLVM 22 does not know of them, and may put a copy or a spill
in between. So on every path to an instruction with a qfloat operand, the last write to that register must be a
qfloat result.

Usage: llvm-objdump --disassemble --demangle --no-show-raw-insn LIBRARY | check_qfloat.py
"""

import itertools
import re
import sys
from collections.abc import Iterable
from dataclasses import dataclass, field

REGISTER = r"\bv(\d+)(?::(\d+))?"
QFLOAT_REGISTER = re.compile(REGISTER + r"\.qf(?:16|32)\b")
WRITTEN_REGISTER = re.compile(r"^(if \(\S+\) )?" + REGISTER + r"(\.\w+)? [-+&|^]?= ")
SWAPPED_REGISTERS = re.compile(r"^v(?:shuff|deal)\(v(\d+),v(\d+),")
LOOP_SETUP = re.compile(r"loop([01])\(0x([0-9a-f]+)")
JUMP = re.compile(r"\bjump(?::n?t)? 0x([0-9a-f]+)")


@dataclass
class Packet:
    address: int
    function: str
    instructions: list[str] = field(default_factory=list)
    ends_loops: str = ""


def parse(listing: Iterable[str]) -> list[Packet]:
    packets: list[Packet] = []
    function = ""
    for line in listing:
        if label := re.match(r"[0-9a-f]+ <(.*)>:$", line):
            function = label[1]
        elif code := re.match(r"\s*([0-9a-f]+):\s+(\{)?(.*)", line):
            if code[2]:
                packets.append(Packet(int(code[1], 16), function))
            text, _, suffix = re.sub(r" <.*>", "", code[3]).partition("}")
            packets[-1].instructions += [part.strip() for part in text.split(";")]
            packets[-1].ends_loops = "".join(re.findall(r":endloop(\d+)", suffix))
    return packets


def numbers(*texts: str | None) -> set[int]:
    return {int(text) for text in texts if text}


@dataclass(frozen=True)
class State:
    """What is known on entering a packet, over all the paths that reach it."""

    intact: frozenset[int] = frozenset()  # registers that surely hold a qfloat result
    loops: frozenset[tuple[str, int]] = frozenset()  # where each level of hardware loop may start

    def merged(self, other: "State") -> "State":
        return State(self.intact & other.intact, self.loops | other.loops)

    def after(self, packet: Packet) -> "State":
        intact, loops = set(self.intact), set(self.loops)
        for instruction in packet.instructions:
            if write := WRITTEN_REGISTER.match(instruction):
                intact -= numbers(write[2], write[3])
                if not write[1] and (write[4] or "").startswith(".qf"):
                    intact |= numbers(write[2], write[3])
            elif swap := SWAPPED_REGISTERS.match(instruction):
                intact -= numbers(*swap.groups())
            elif setup := LOOP_SETUP.search(instruction):
                loops = {loop for loop in loops if loop[0] != setup[1]} | {(setup[1], int(setup[2], 16))}
        calls = any(re.search(r"\bcallr?\b", instruction) for instruction in packet.instructions)
        return State(frozenset(() if calls else intact), frozenset(loops))


def falls_through(packet: Packet) -> bool:
    return not any(re.match(r"jumpr?\b|dealloc_return", instruction) for instruction in packet.instructions)


def successors(packets: list[Packet], index: int, state: State) -> list[int]:
    """The addresses that can follow a packet within its function."""
    packet = packets[index]
    text = " ".join(packet.instructions)
    targets = [int(target, 16) for target in JUMP.findall(text)]
    targets += [start for level, start in state.loops if level in packet.ends_loops]
    if re.search(r"\bjumpr(:n?t)? r(?!31)", text):
        # A jump table, which could lead to any block that is not fallen into.
        pairs = itertools.pairwise(other for other in packets if other.function == packet.function)
        targets += [block.address for before, block in pairs if not falls_through(before)]
    if falls_through(packet) and index + 1 < len(packets):
        targets.append(packets[index + 1].address)
    return targets


def violations(packets: list[Packet]) -> tuple[int, list[str]]:
    """How many qfloat operands there are, and a line for each that is unsafe."""
    index_at = {packet.address: index for index, packet in enumerate(packets)}
    pending = [i for i, packet in enumerate(packets) if i == 0 or packets[i - 1].function != packet.function]
    states = dict.fromkeys(pending, State())
    while pending:
        index = pending.pop()
        leaving = states[index].after(packets[index])
        for address in successors(packets, index, leaving):
            target = index_at.get(address)
            if target is None or packets[target].function != packets[index].function:
                continue
            merged = leaving.merged(states.get(target, leaving))
            if states.get(target) != merged:
                states[target] = merged
                pending.append(target)

    operands = 0
    unsafe = []
    for index, packet in enumerate(packets):
        for instruction in packet.instructions:
            for operand in QFLOAT_REGISTER.finditer(instruction.partition("= ")[2]):
                operands += 1
                if not numbers(*operand.groups()) <= states.get(index, State()).intact:
                    unsafe.append(f"{packet.address:#x} in {packet.function}: {instruction}")
    return operands, unsafe


def main() -> None:
    operands, unsafe = violations(parse(sys.stdin))
    if operands == 0:
        sys.exit("found no qfloat operand at all: this is not the listing of a DSP library")
    if unsafe:
        sys.exit("\n".join(["a copy or spill may have dropped the hidden bits of a qfloat operand at:", *unsafe]))


if __name__ == "__main__":
    main()
