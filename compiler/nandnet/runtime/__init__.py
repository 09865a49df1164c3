"""Running a network from its weights, for one vector or for billions."""

from nandnet.runtime.arguments import IntRows, checked_bits, source_values
from nandnet.runtime.counters import suits_counters
from nandnet.runtime.engine import Engine, run_netlist
from nandnet.runtime.evaluator import Evaluator, is_small
from nandnet.runtime.matrices import Matrices
from nandnet.runtime.states import (
    MAX_TRANSITIONS,
    StateSpace,
    every_input,
    explore,
    small_state_space,
)
from nandnet.runtime.stepper import Stepper

__all__ = [
    "MAX_TRANSITIONS",
    "Engine",
    "Evaluator",
    "IntRows",
    "Matrices",
    "StateSpace",
    "Stepper",
    "checked_bits",
    "every_input",
    "explore",
    "is_small",
    "run_netlist",
    "small_state_space",
    "source_values",
    "suits_counters",
]
