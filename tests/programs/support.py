"""Runs the built programs as a user would."""

import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("BASALT_BUILD", ROOT / "build"))
BIN = BUILD / "bin"
LIB = BUILD / "lib"
SKIPPED = 77


def run(*command, **variables):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("GGML_")}
    return subprocess.run(
        command, env=inherited | variables, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False
    )


def on_chip(chip, program, *arguments, **variables):
    return run(BIN / "basalt", "exec", "--chip", chip, "--", BIN / program, *arguments, **variables)
