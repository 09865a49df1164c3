"""The NAND-only netlist, and the builder that every front end makes one with."""

from nandnet.netlist.builder import MAX_GATES, Builder, Bus, Wire
from nandnet.netlist.gates import FALSE, FIRST_INPUT, TRUE, Netlist
from nandnet.netlist.inequality import at_least
from nandnet.netlist.words import Arithmetic, constant, equal, extend

__all__ = [
    "FALSE",
    "FIRST_INPUT",
    "MAX_GATES",
    "TRUE",
    "Arithmetic",
    "Builder",
    "Bus",
    "Netlist",
    "Wire",
    "at_least",
    "constant",
    "equal",
    "extend",
]
