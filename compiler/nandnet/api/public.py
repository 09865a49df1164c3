"""Where each name in `nandnet.__all__` comes from."""

# ruff: noqa: F401
# mypy: implicit-reexport

from nandnet.api.circuits import PublicNetlist as Netlist
from nandnet.api.circuits import PublicNetwork as Network
from nandnet.api.constructors import (
    compile,
    compile_file,
    from_layers,
    from_torch,
    load,
    parse,
    read,
)
from nandnet.api.learning import Approximation, Training, approximate, train
from nandnet.api.llama import LanguageModel, export_llama
from nandnet.api.marks import Mark, mark
from nandnet.api.proofs import solve, verify
from nandnet.api.simplifying import Simplified, equivalent_states, simplify
from nandnet.api.tables import TruthTable
from nandnet.api.testing import Failed, Passed, test
from nandnet.api.words import pack_bits, unpack_bits
from nandnet.ir import Layer, Port, Register
from nandnet.proof import Counterexample, Impossible, Proved, Solution, Unknown
from nandnet.support.errors import GuaranteeWarning, NandnetError
