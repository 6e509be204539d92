"""Add to a library linked by lld what the DSP's loader expects and lld does not write.

That is the DT_HEXAGON_VER entry, which takes the place of a placeholder run path,
and the integrity section: a CRC-32 of the loadable segments.
"""

import struct
import sys
import zlib
from pathlib import Path
from typing import NamedTuple

PT_LOAD = 1
PT_DYNAMIC = 2
DT_RUNPATH = 29
DT_HEXAGON_VER = 0x70000001
ABI_VERSION = 3
SHT_INTEGRITY = 0xD3574956

E_PHOFF, E_SHOFF, E_PHNUM, E_SHNUM = 28, 32, 44, 48
PROGRAM_HEADER = struct.Struct("<8I")
SECTION_HEADER = struct.Struct("<10I")
DYNAMIC_ENTRY = struct.Struct("<2I")


class Segment(NamedTuple):
    """An ELF32 program header."""

    kind: int
    offset: int
    address: int
    physical_address: int
    file_size: int
    memory_size: int
    flags: int
    alignment: int


def segments(elf: bytearray, kind: int) -> list[Segment]:
    (start,) = struct.unpack_from("<I", elf, E_PHOFF)
    (count,) = struct.unpack_from("<H", elf, E_PHNUM)
    table = elf[start : start + count * PROGRAM_HEADER.size]
    return [Segment(*fields) for fields in PROGRAM_HEADER.iter_unpack(table) if fields[0] == kind]


def set_abi_version(elf: bytearray) -> None:
    (dynamic,) = segments(elf, PT_DYNAMIC)
    for at in range(dynamic.offset, dynamic.offset + dynamic.file_size, DYNAMIC_ENTRY.size):
        if DYNAMIC_ENTRY.unpack_from(elf, at)[0] == DT_RUNPATH:
            DYNAMIC_ENTRY.pack_into(elf, at, DT_HEXAGON_VER, ABI_VERSION)
            return
    sys.exit("the library has no run path entry to replace: link it with -rpath")


def append_integrity_section(elf: bytearray) -> None:
    (start,) = struct.unpack_from("<I", elf, E_SHOFF)
    (count,) = struct.unpack_from("<H", elf, E_SHNUM)
    if start + count * SECTION_HEADER.size != len(elf):
        sys.exit("the section header table is not at the end of the library")

    # The ELF header lies in the first segment, so it must be final before the CRC is taken.
    struct.pack_into("<H", elf, E_SHNUM, count + 1)
    crc = 0
    for segment in segments(elf, PT_LOAD):
        image = elf[segment.offset : segment.offset + segment.file_size]
        crc = zlib.crc32(image.ljust(segment.memory_size, b"\0"), crc)

    content = struct.pack("<4sI8x", b"SWIV", crc)
    elf += SECTION_HEADER.pack(0, SHT_INTEGRITY, 0, 0, len(elf) + SECTION_HEADER.size, len(content), 0, 0, 4, 0)
    elf += content


def main() -> None:
    linked, finished = map(Path, sys.argv[1:])
    elf = bytearray(linked.read_bytes())
    set_abi_version(elf)
    append_integrity_section(elf)
    finished.write_bytes(elf)


if __name__ == "__main__":
    main()
