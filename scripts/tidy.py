"""Run clang-tidy on host and Hexagon sources, skipping those that passed before and have not changed.

Usage: tidy.py CACHE_FOLDER SOURCE...
"""

import hashlib
import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"
TIDY = "clang-tidy-22"


def host_flags() -> dict[Path, list[str]]:
    flags = {}
    for entry in json.loads((BUILD / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"])
        flags[Path(entry["file"])] = words[1 : words.index("-o")]
    return flags


def hexagon_flags() -> list[str]:
    """The newest chip's, since the oldest code paths are the best tested."""
    return max(BUILD.glob("src/dsp/*.dir/compile_flags.txt")).read_text().splitlines()


def check(source: Path, flags: list[str], passed: Path, setup: bytes) -> bool:
    # The text of every header that the source includes is part of the key, comments too: they can hold NOLINT.
    text = subprocess.run(["clang++-22", *flags, "-E", "-frewrite-includes", source], capture_output=True, check=False)
    key = hashlib.sha256((setup + repr(flags).encode() + text.stdout).replace(bytes(ROOT), b"")).hexdigest()
    if text.returncode == 0 and (passed / key).exists():
        return True
    result = subprocess.run([TIDY, "--quiet", source, "--", *flags], capture_output=True, text=True, check=False)
    if result.returncode != 0:
        print(result.stdout or result.stderr, flush=True)
        return False
    (passed / key).touch()
    return True


def main() -> None:
    passed = Path(sys.argv[1])
    passed.mkdir(parents=True, exist_ok=True)
    sources = [Path(name).resolve() for name in sys.argv[2:]]
    setup = (
        b"".join((ROOT / folder / ".clang-tidy").read_bytes() for folder in [".", "tests"])
        + subprocess.check_output([TIDY, "--version"]).splitlines()[0]
    )
    host, hexagon = host_flags(), hexagon_flags()
    print(f"clang-tidy: checking {len(sources)} files", flush=True)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(lambda source: check(source, host.get(source, hexagon), passed, setup), sources))
    if not all(results):
        sys.exit(f"clang-tidy: {results.count(False)} files have findings")


if __name__ == "__main__":
    main()
