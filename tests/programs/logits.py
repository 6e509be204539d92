"""Compares a model's logits on HTP0 with the CPU's. Usage: logits.py CHIP smollm2|random"""

import sys

from support import BUILD, ROOT, SKIPPED, on_chip, run


def main(chip, name):
    model = run(ROOT / "scripts/model.sh", name, BUILD)
    if model.returncode != 0:
        print("SKIPPED:" if model.returncode == SKIPPED else "FAILED:", model.stderr)
        return model.returncode
    result = on_chip(chip, "basalt-compare-logits", model.stdout.rstrip("\n"))
    print(result.stderr, result.stdout)
    return result.returncode


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
