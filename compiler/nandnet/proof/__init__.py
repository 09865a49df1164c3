"""Whether two netlists are equal: a proof, a counterexample, or neither in the time allowed.

`equivalence` is the map. It pairs the ports (`pairing`), follows registers (`clocked`), and asks
`satisfy`, which enumerates or sweeps an and-inverter graph.
"""

from nandnet.proof.checking import spot_check
from nandnet.proof.equivalence import DEFAULT_CYCLES, DEFAULT_TIMEOUT, compare
from nandnet.proof.naming import find_wires
from nandnet.proof.verdicts import Behaviour, Counterexample, Proved, Unknown, Verdict

__all__ = [
    "DEFAULT_CYCLES",
    "DEFAULT_TIMEOUT",
    "Behaviour",
    "Counterexample",
    "Proved",
    "Unknown",
    "Verdict",
    "compare",
    "find_wires",
    "spot_check",
]
