import os
import socket
import tempfile
import unittest

from support import BUILD, ROOT, run


@unittest.skipUnless(BUILD == ROOT / "build", "the demo uses build/")
class DemoTest(unittest.TestCase):
    def test_without_the_hub_it_says_so_and_compares_a_random_model(self):
        with tempfile.TemporaryDirectory() as cache, socket.socket() as deaf:
            deaf.bind(("127.0.0.1", 0))
            hub = f"http://127.0.0.1:{deaf.getsockname()[1]}"
            result = run(ROOT / "scripts/demo.sh", BASALT_CACHE=cache, HF_ENDPOINT=hub, no_proxy="127.0.0.1")
        self.assertEqual(result.returncode, 0, result.stderr)
        for words in ["the model hub cannot be reached", "RANDOM WEIGHTS"]:
            self.assertIn(words, result.stderr)
        self.assertRegex(result.stdout, r"(?s)HTP0 against the CPU.*PASS.*[1-9][\d,]+ packets, [1-9][\d,]+ DMA bytes")

    def test_a_bad_model_is_named(self):
        for model, words in [
            ("/no/such model.gguf", "'/no/such model.gguf', which is not a file"),
            (os.fspath(ROOT / "LICENSE"), "not a GGUF file"),
        ]:
            result = run(ROOT / "scripts/demo.sh", BASALT_MODEL=model)
            self.assertEqual(result.returncode, 1)
            self.assertIn(words, result.stderr)
