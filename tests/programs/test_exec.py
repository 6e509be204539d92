import json
import shutil
import tempfile
import unittest
from pathlib import Path

from support import BIN, BUILD, LIB, ROOT, run

EXEC = [BIN / "basalt", "exec"]
SCALE_TEST = [BIN / "test-backend-ops", "-b", "HTP0", "-o", "SCALE"]


class ExecTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp(prefix="basalt é "))
        self.addCleanup(shutil.rmtree, self.folder)
        self.stats = self.folder / "stats.json"

    def counted(self, *command, basalt=EXEC, **variables):
        result = run(*basalt, "--stats", self.stats, "--", *command, **variables)
        self.assertEqual(result.returncode, 0, result.stderr)
        return json.loads(self.stats.read_text())

    def test_it_says_in_one_line_that_it_simulates(self):
        self.assertEqual(run(*EXEC, "--", "true").stderr, "basalt: simulating a Hexagon v75 NPU\n")
        self.assertEqual(run(*EXEC, "--chip", "v73", "--", "true").stderr, "basalt: simulating a Hexagon v73 NPU\n")

    def test_the_exit_status_is_the_programs(self):
        for options in [[], ["--stats", self.stats]]:
            self.assertEqual(run(*EXEC, *options, "--", "sh", "-c", "exit 42").returncode, 42)
        self.assertEqual(run(*EXEC, "--stats", self.stats, "--", "sh", "-c", "kill -TERM $$").returncode, 143)

    def test_arguments_arrive_as_they_are(self):
        words = ["--chip", "a b", "", "$HOME", "[1,2]", "--", "-h", "exec", "++", "'\n"]
        result = run(*EXEC, "--", "printf", "<%s>", *words)
        self.assertEqual(result.stdout, "".join(f"<{word}>" for word in words))

    def test_mistakes_are_named_and_nothing_runs(self):
        marker = self.folder / "ran"
        for arguments, status, words in [
            (["--chip", "v68", "--", "touch", marker], 2, "v73,v75"),
            (["--chpi", "v75", "--", "touch", marker], 2, "--chpi"),
            ([], 2, "A program"),
            (["touch", marker], 2, "-- PROGRAM"),
            (["--stats", self.folder / "no/stats.json", "--", "touch", marker], 125, "cannot write"),
            (["--", "no-such-program"], 127, 'cannot run "no-such-program"'),
        ]:
            with self.subTest(arguments):
                result = run(*EXEC, *arguments)
                self.assertEqual(result.returncode, status)
                self.assertIn(words, result.stderr)
                self.assertFalse(marker.exists())

    def test_stats_count_every_process(self):
        once = self.counted(*SCALE_TEST)
        twice = self.counted("sh", "-c", '"$@" && "$@"', "sh", *SCALE_TEST)
        for name in ["cycles", "packets", "dma_bytes", "graphs"]:
            self.assertGreater(once[name], 0, name)
        for name in ["dma_bytes", "graphs"]:
            self.assertEqual(twice[name], 2 * once[name], name)
        self.assertEqual((once["hmx_tiles"], once["cpu_fallbacks"], once["simulated_chip"]), (0, 0, "v75"))

    def test_llama_cpp_uses_the_npu_without_being_told_from_a_moved_prefix(self):
        prefix = self.folder / "prefix"
        shutil.copytree(LIB, prefix / "lib", symlinks=True)
        (prefix / "bin").mkdir()
        for program in ["basalt", "llama-completion"]:
            shutil.copy(BIN / program, prefix / "bin")
        model = run(ROOT / "scripts/model.sh", "random", BUILD).stdout.rstrip("\n")
        # A model without a vocabulary cannot take a prompt, but it is warmed up before that is found.
        run(prefix / "bin/basalt", "exec", "--stats", self.stats, "--", prefix / "bin/llama-completion", "-m", model)
        self.assertGreater(json.loads(self.stats.read_text())["repacked_matmuls"], 0)
