"""From a netlist to an equal one that makes a smaller network. `search` has the plan."""

from nandnet.optimize.search import optimize

__all__ = ["optimize"]
