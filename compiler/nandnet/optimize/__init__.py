"""From a netlist to an equal one that makes a smaller network. `optimizer` has the plan."""

from nandnet.optimize.optimizer import optimize
from nandnet.optimize.resynthesis import resynthesised

__all__ = ["optimize", "resynthesised"]
