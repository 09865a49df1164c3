"""Proofs about circuits: a proof, a counterexample, or neither in the time allowed.

`equivalence` (with `pairing`), `assertions` and `solving` each put one of the `questions` to
`search`, which is the map of the methods:

    polynomials     sums and products in a normal form
    satisfy         one cycle, by enumerating or sweeping an and-inverter graph
    clocked         traces, by simulation and by unrolling
    induction       corresponding registers and signals
    reachability    every state of a small machine
    abc_engines     what is left

`certificate` is the proof that ends a compile, against the `reference` of its design, whose sums
`arithmetic` checks. `stand_ins` lets `verify` repeat it.
"""

from nandnet.proof.assertions import prove_assertions
from nandnet.proof.certificate import UnprovedStep, certify
from nandnet.proof.equivalence import compare
from nandnet.proof.reference import reference_gates
from nandnet.proof.satisfy import Impossible
from nandnet.proof.search import DEFAULT_CYCLES, DEFAULT_TIMEOUT, SearchLimits
from nandnet.proof.solving import Solution, solve
from nandnet.proof.stand_ins import may_help, stand_in
from nandnet.proof.verdicts import Behaviour, Counterexample, Proved, Unknown, Verdict
