"""From a netlist to equal ones that make smaller networks. `forms` is the way in."""

from nandnet.optimize.forms import candidate_forms

__all__ = ["candidate_forms"]
