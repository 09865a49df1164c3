"""Whether two netlists are equal: a proof, a counterexample, or neither in the time allowed.

`equivalence` is the map. It pairs the ports (`pairing`), follows registers (`clocked`), and asks
`satisfy`, which enumerates or sweeps an and-inverter graph. `certificate` is the proof that ends a
compile, against the `reference` of its design, whose sums `arithmetic` checks. `stand_ins` lets
`verify` repeat it. `solving` asks the same prover for inputs.
"""

from nandnet.proof.certificate import UnprovedStep, certify
from nandnet.proof.equivalence import DEFAULT_CYCLES, DEFAULT_TIMEOUT, compare
from nandnet.proof.reference import reference_gates
from nandnet.proof.satisfy import Impossible
from nandnet.proof.solving import Solution, solve
from nandnet.proof.stand_ins import may_help, stand_in
from nandnet.proof.verdicts import Behaviour, Counterexample, Proved, Unknown, Verdict
