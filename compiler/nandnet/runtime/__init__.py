"""Running a network from its weights, for one vector or for billions."""

from nandnet.runtime.engine import run_netlist
from nandnet.runtime.evaluator import Evaluator
from nandnet.runtime.stepper import Stepper
from nandnet.runtime.values import ints_of_row

__all__ = ["Evaluator", "Stepper", "ints_of_row", "run_netlist"]
