"""Running a network from its weights, for one vector or for billions."""

from nandnet.runtime.arguments import checked_bits, ints_of_row, source_values
from nandnet.runtime.engine import Engine, run_netlist
from nandnet.runtime.evaluator import Evaluator
from nandnet.runtime.stepper import Stepper

__all__ = [
    "Engine",
    "Evaluator",
    "Stepper",
    "checked_bits",
    "ints_of_row",
    "run_netlist",
    "source_values",
]
