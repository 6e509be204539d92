"""Whatever is wrong with the installation or the options: one message with its cause and remedy, and no abort."""

import shutil
import tempfile
import unittest
from pathlib import Path

from support import BIN, BUILD, LIB, run

PLUGIN = "libggml-hexagon.so"
DSP_LIBRARY = "libbasalt-htp-v75.so"


class FailureTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp(prefix="basalt é "))
        self.addCleanup(shutil.rmtree, self.folder)
        shutil.copy(LIB / PLUGIN, self.folder)
        shutil.copy(LIB / DSP_LIBRARY, self.folder)
        (self.folder / "basalt-sim").symlink_to(LIB / "basalt-sim")

    def check(self, *, has_device, says, **variables):
        variables = {"GGML_BACKEND_PATH": str(self.folder / PLUGIN), "GGML_HEXAGON_SIM": "v75"} | variables
        result = run(BIN / "test-backend-ops", "-b", "HTP0", "-o", "SCALE", **variables)
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertEqual("Backend HTP0: " in result.stdout, has_device, result.stdout)
        messages = [line for line in result.stderr.splitlines() if not line.startswith("load_backend: ")]
        self.assertEqual(len(messages), 1 if says else 0, result.stderr)
        for words in says:
            self.assertIn(words, messages[0])

    def test_a_sound_copy_works_without_a_word(self):
        self.check(has_device=True, says=[])

    def test_no_driver(self):
        self.check(has_device=False, says=["FastRPC driver did not load", "GGML_HEXAGON_SIM=v75"], GGML_HEXAGON_SIM="")

    def test_no_simulator(self):
        (self.folder / "basalt-sim").unlink()
        self.check(has_device=False, says=["simulator did not load", "make build"])

    def test_no_dsp_library(self):
        (self.folder / DSP_LIBRARY).unlink()
        self.check(has_device=False, says=[DSP_LIBRARY, "missing or damaged", "make build", str(self.folder)])

    def test_damaged_dsp_library(self):
        sound = (self.folder / DSP_LIBRARY).read_bytes()
        flipped = sound[:20000] + bytes([sound[20000] ^ 1]) + sound[20001:]
        for damaged in [b"", b"not a library\n" * 100, sound[:5000], flipped]:
            with self.subTest(size=len(damaged)):
                (self.folder / DSP_LIBRARY).write_bytes(damaged)
                self.check(has_device=False, says=[DSP_LIBRARY, "missing or damaged", "make build"])

    def test_the_users_search_path_is_kept(self):
        elsewhere = self.folder / "elsewhere"
        elsewhere.mkdir()
        (self.folder / DSP_LIBRARY).rename(elsewhere / DSP_LIBRARY)
        for variable in ["DSP_LIBRARY_PATH", "ADSP_LIBRARY_PATH"]:
            self.check(has_device=True, says=[], **{variable: str(elsewhere)})

    def test_mismatched_ggml(self):
        for way, cause in [("version", "has ggml '0.24.0'"), ("tensor", "tensor structure"), ("ops", "differently")]:
            with self.subTest(way):
                self.check(
                    has_device=False,
                    says=["was built for ggml", cause, "make build LLAMA_CPP="],
                    LD_LIBRARY_PATH=str(BUILD / "tests"),
                    LD_PRELOAD="libother-ggml.so",
                    OTHER_GGML=way,
                )

    def test_a_bad_chip_gives_no_device(self):
        for name in ["GGML_HEXAGON_SIM", "GGML_HEXAGON_ARCH"]:
            self.check(has_device=False, says=[f"{name} is 'v68\\x0a'", "one of v73, v75"], **{name: "v68\n"})

    def test_other_bad_values_give_the_default(self):
        for suffix, value, remedy in [
            ("NHVX", "four", "whole number"),
            ("NHVX", "-1", "whole number"),
            ("VTCM_SIZE", "1K", "64K or more"),
            ("VMEM", "3 GB", "ending in K, M or G"),
            ("MBUF", "512,x", "ending in K, M or G"),
            ("OPFILTER", "(ADD", "regular expression"),
            ("VERBOSE", "yes", "whole number"),
        ]:
            name = f"GGML_HEXAGON_{suffix}"
            with self.subTest(name):
                self.check(has_device=True, says=[f"{name} is '{value}'", remedy, "the default"], **{name: value})

    def test_good_values_are_taken_silently(self):
        values = {"ARCH": "V75", "NHVX": "2", "VTCM_SIZE": "512k", "VMEM": "1G", "MBUF": "64, 128,"}
        self.check(has_device=True, says=[], **{f"GGML_HEXAGON_{name}": value for name, value in values.items()})

    def test_options_of_the_other_backend_get_one_notice(self):
        self.check(has_device=True, says=["OPBATCH", "OPPOLL"], GGML_HEXAGON_OPBATCH="4", GGML_HEXAGON_OPPOLL="1")
