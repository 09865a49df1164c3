"""Running a network from its weights, for one vector or for billions."""

from nandnet.runtime.engine import run_netlist
from nandnet.runtime.evaluator import Evaluator
from nandnet.runtime.stepper import Stepper

__all__ = ["Evaluator", "Stepper", "run_netlist"]
