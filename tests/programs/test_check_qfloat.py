"""The build's proof that no qfloat operand has lost its hidden bits must be able to fail."""

import sys
import unittest

from support import ROOT

sys.path.append(str(ROOT / "scripts"))
import check_qfloat

MAKE = "v1.qf32 = vadd(v2.sf,v3.sf)"
USE = "v4.sf = v1.qf32"


def unsafe(*packets):
    """Packets lie 0x10 apart, from 0x10."""
    listing = ["00000010 <f(int)>:"]
    for number, packet in enumerate(packets, 1):
        text, _, suffix = packet.partition("}")
        listing.append(f"  {number * 16:x}: {{ \t{text} }} {suffix}")
    return len(check_qfloat.violations(check_qfloat.parse(listing))[1])


class CheckQfloatTest(unittest.TestCase):
    def test_a_result_may_be_read(self):
        self.assertEqual(unsafe(MAKE, "v5 = v6", f"{USE}; v1 = v7"), 0)
        self.assertEqual(unsafe("v1:0.qf32 = vmpy(v2.hf,v3.hf)", USE, "v4.hf = v1:0.qf32"), 0)

    def test_anything_else_may_not(self):
        for between in [
            "v1 = v5",
            "v1 = vmem(r29+#0x0)",
            "v1:0 = vcombine(v1,v0)",
            "if (p0) v1 = v5",
            "v1.w += vrmpy(v5.ub,r1.b)",
            "vshuff(v1,v0,r7)",
            "call 0x100 <g()>",
        ]:
            with self.subTest(between):
                self.assertEqual(unsafe(MAKE, between, USE), 1)
        self.assertEqual(unsafe(MAKE, "v4.hf = v1:0.qf32"), 1)

    def test_every_path_counts(self):
        self.assertEqual(unsafe("if (p0) jump:nt 0x30 <f(int)+0x20>", MAKE, USE), 1)
        self.assertEqual(unsafe(f"{MAKE}; loop0(0x20,r1)", USE, f"{MAKE} }} :endloop0"), 0)
        self.assertEqual(unsafe(f"{MAKE}; loop0(0x20,r1)", USE, "v1 = v5 } :endloop0"), 1)
