"""Mappings above 4 GB, as llama.cpp and ggml's own tests meet them."""

import json
import tempfile
import unittest

from support import BIN, BUILD, ROOT, run

QUICK_OPS = "ADD_ID,REPEAT,CONCAT,DUP,PAD,ROLL,SET,POOL_1D,POOL_2D,SCALE,SWIGLU,SET_ROWS,RMS_NORM"


class PlacementTest(unittest.TestCase):
    def stats(self, chip, program, *arguments, **variables):
        with tempfile.NamedTemporaryFile() as file:
            command = [BIN / "basalt", "exec", "--chip", chip, "--stats", file.name, "--", BIN / program, *arguments]
            result = run(*command, **variables)
            self.assertEqual(result.returncode, 0, result.stdout[-2000:] + result.stderr[-2000:])
            return json.load(file)

    def test_a_models_weights_go_high_on_v81_only(self):
        model = run(ROOT / "scripts/model.sh", "random", BUILD).stdout.rstrip("\n")
        decode = ["llama-bench", "-m", model, "-p", "0", "-n", "2", "-r", "1"]
        stats = self.stats("v81", *decode)
        self.assertGreater(stats["repacked_matmuls"], 0)
        self.assertGreater(stats["extended_operands"], stats["repacked_matmuls"])
        self.assertEqual(self.stats("v81", *decode, GGML_HEXAGON_DMA64="0")["extended_operands"], 0)
        self.assertEqual(self.stats("v79", *decode)["extended_operands"], 0)

    def test_the_test_mode_puts_every_input_there(self):
        stats = self.stats("v81", "test-backend-ops", "-b", "HTP0", "-o", QUICK_OPS, GGML_HEXAGON_DMA64="2")
        self.assertGreaterEqual(stats["npu_nodes"], 979)
        self.assertGreater(stats["extended_operands"], stats["npu_nodes"])
