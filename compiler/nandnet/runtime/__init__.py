"""Running a network from its weights, for one vector or for billions."""

from nandnet.runtime.arguments import checked_bits, source_values
from nandnet.runtime.engine import Engine, run_netlist
from nandnet.runtime.evaluator import Evaluator
from nandnet.runtime.int_rows import IntRows
from nandnet.runtime.stepper import Stepper

__all__ = [
    "Engine",
    "Evaluator",
    "IntRows",
    "Stepper",
    "checked_bits",
    "run_netlist",
    "source_values",
]
