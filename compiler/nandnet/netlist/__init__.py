"""The NAND-only netlist, and the builder that every front end makes one with."""

from nandnet.netlist.builder import MAX_GATES, Builder, Bus, Wire
from nandnet.netlist.gates import FALSE, FIRST_INPUT, TRUE, Netlist

__all__ = ["FALSE", "FIRST_INPUT", "MAX_GATES", "TRUE", "Builder", "Bus", "Netlist", "Wire"]
