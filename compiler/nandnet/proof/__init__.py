"""Whether two netlists are equal: a proof, a counterexample, or neither in the time allowed.

`equivalence` is the map. It pairs the ports (`pairing`), follows registers (`clocked`), and asks
`search`, which enumerates or sweeps (`sweeping`) an and-inverter graph (`aig`).
"""

from nandnet.proof.aig import Aig, mapped
from nandnet.proof.checking import spot_check
from nandnet.proof.effort import Effort
from nandnet.proof.equivalence import DEFAULT_CYCLES, DEFAULT_TIMEOUT, compare
from nandnet.proof.naming import find_wires
from nandnet.proof.sweeping import quick_sweep
from nandnet.proof.verdicts import Behaviour, Counterexample, Proved, Unknown, Verdict

__all__ = [
    "DEFAULT_CYCLES",
    "DEFAULT_TIMEOUT",
    "Aig",
    "Behaviour",
    "Counterexample",
    "Effort",
    "Proved",
    "Unknown",
    "Verdict",
    "compare",
    "find_wires",
    "mapped",
    "quick_sweep",
    "spot_check",
]
