"""Runs one op of ggml's test-backend-ops on HTP0, and checks how many cases really ran.

Usage: backend_ops.py CHIP OP
"""

import csv
import math
import re
import sys
from dataclasses import dataclass

from support import on_chip


@dataclass
class Goal:
    ran: int  # at least, with the pinned ggml
    share: float = 0  # of the CPU's cases that are accepted
    of: str = ""  # the cases that the share is taken over


NOT_QUANTISING = r"type_dst=(f32|f16|bf16|f8_e4m3|i32),|type_src=(\w+),type_dst=\2,"

GOALS = {
    "ADD": Goal(148, 0.95),
    "MUL": Goal(142, 0.95),
    "SUB": Goal(141, 0.95),
    "DIV": Goal(141, 0.95),
    "ADD_ID": Goal(72, 0.95),
    "REPEAT": Goal(18, 0.95),
    "CONCAT": Goal(226, 0.95),
    "PAD": Goal(37, 0.95),
    "ROLL": Goal(2, 0.95),
    "SET": Goal(12, 0.95),
    "POOL_1D": Goal(216, 0.95),
    "POOL_2D": Goal(144, 0.95),
    "SSM_CONV": Goal(60, 0.95),
    "SCALE": Goal(11, 0.8, "type=f32"),
    "SWIGLU": Goal(36, 0.8, "type=f32"),
    "CPY": Goal(406, 0.95, NOT_QUANTISING),
    "CONT": Goal(91, 0.95),
    "DUP": Goal(10, 0.95),
    "GET_ROWS": Goal(184),
    "SET_ROWS": Goal(134),
    "RMS_NORM": Goal(61, 0.8, "type=f32"),
    "SOFT_MAX": Goal(214, 0.8, "type=f32"),
    "ROPE": Goal(284),
    "MUL_MAT": Goal(883, 0.8, "type_a=(q4_0|q8_0|f16|f32),"),
    "FLASH_ATTN_EXT": Goal(1585),
}

# The larger attention cases would take hours on the simulator.
MAX_ATTENTION_PRODUCTS = 20_000_000
# Linux limits the length of one argument.
CASES_PER_RUN = 400


def report(chip, *arguments):
    result = on_chip(chip, "test-backend-ops", *arguments, "--output", "csv")
    # A failing case's row follows its error on the same line.
    rows = list(csv.DictReader(line[line.index('"') :] for line in result.stdout.splitlines() if '"' in line))
    failures = [row for row in rows if row["test_mode"] == "test" and row["supported"] == "1" and row["error_message"]]
    if result.returncode != 0 or failures:
        cases = "\n".join(f"{row['op_name']}({row['op_params']}): {row['error_message']}" for row in failures)
        sys.exit(f"{result.stderr[-4000:]}\n{cases}\ntest-backend-ops exited with {result.returncode}")
    return [row["op_params"] for row in rows if row["supported"] == "1" and row["backend_name"] in arguments]


def attention_products(case):
    numbers = re.match(r"hsk=(\d+),hsv=(\d+),nh=(\d+),nr23=\[(\d+),(\d+)\],kv=(\d+),nb=(\d+),", case)
    if numbers is None:
        return 0
    key_size, value_size, *counts = map(int, numbers.groups())
    return (key_size + value_size) * math.prod(counts)


def main(chip, op):
    goal = GOALS[op]
    cpus = {
        case
        for case in report(chip, "support", "-b", "CPU", "-o", op)
        if attention_products(case) < MAX_ATTENTION_PRODUCTS
    }
    chosen = sorted(cpus.intersection(report(chip, "support", "-b", "HTP0", "-o", op)))
    ran = set()
    for first in range(0, len(chosen), CASES_PER_RUN):
        names = ",".join(f"{op}({case})" for case in chosen[first : first + CASES_PER_RUN])
        ran.update(report(chip, "test", "-b", "HTP0", "-o", names))

    counted = {case for case in cpus if re.search(goal.of, case)}
    share = len(counted.intersection(chosen)) / len(counted)
    # An accepted case does not run if another op in its graph is refused.
    print(f"{op} on {chip}: {len(ran)} cases passed of {len(chosen)} accepted, {share:.1%} of the CPU's {len(counted)}")
    if len(ran) < goal.ran or share < goal.share:
        sys.exit(f"expected at least {goal.ran} cases and {goal.share:.0%}")


if __name__ == "__main__":
    main(*sys.argv[1:])
