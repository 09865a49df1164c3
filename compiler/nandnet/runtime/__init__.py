"""Running a network from its weights, for one vector or for billions."""

from nandnet.runtime.engine import run_netlist
from nandnet.runtime.evaluator import Evaluator
from nandnet.runtime.packing import pack_bits, pack_integers, unpack_bits, unpack_integers
from nandnet.runtime.stepper import Stepper

__all__ = [
    "Evaluator",
    "Stepper",
    "pack_bits",
    "pack_integers",
    "run_netlist",
    "unpack_bits",
    "unpack_integers",
]
