"""A compiler from logic circuits to perceptron networks.

>>> import nandnet
>>> nandnet.compile("y = a ^ b")(a=1, b=0)
{'y': 1}
"""

from nandnet.api.approximating import Approximation, approximate
from nandnet.api.circuits import PublicNetlist as Netlist
from nandnet.api.circuits import PublicNetwork as Network
from nandnet.api.compiling import compile, compile_file, load, parse, read
from nandnet.api.models import from_layers, from_torch
from nandnet.api.proving import verify
from nandnet.api.simplifying import Simplified, simplify
from nandnet.api.solving import solve
from nandnet.api.tables import TruthTable
from nandnet.api.training import Training, train
from nandnet.api.words import pack_bits, unpack_bits
from nandnet.ir import Layer, Port, Register
from nandnet.proof import Counterexample, Impossible, Proved, Solution, Unknown
from nandnet.support.errors import GuaranteeWarning, NandnetError

__all__ = [
    "Approximation",
    "Counterexample",
    "GuaranteeWarning",
    "Impossible",
    "Layer",
    "NandnetError",
    "Netlist",
    "Network",
    "Port",
    "Proved",
    "Register",
    "Simplified",
    "Solution",
    "Training",
    "TruthTable",
    "Unknown",
    "approximate",
    "compile",
    "compile_file",
    "from_layers",
    "from_torch",
    "load",
    "pack_bits",
    "parse",
    "read",
    "simplify",
    "solve",
    "train",
    "unpack_bits",
    "verify",
]
