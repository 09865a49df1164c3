"""A compiler from logic circuits to perceptron networks.

>>> import nandnet
>>> nandnet.compile("y = a ^ b")(a=1, b=0)
{'y': 1}
"""

# ruff: noqa: F405

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = [
    "Approximation",
    "Counterexample",
    "Failed",
    "GuaranteeWarning",
    "Impossible",
    "LanguageModel",
    "Layer",
    "Mark",
    "NandnetError",
    "Netlist",
    "Network",
    "Passed",
    "Port",
    "Proved",
    "Register",
    "Simplified",
    "Solution",
    "Training",
    "TruthTable",
    "Unknown",
    "approximate",
    "compile",
    "compile_file",
    "equivalent_states",
    "export_llama",
    "from_layers",
    "from_torch",
    "load",
    "mark",
    "pack_bits",
    "parse",
    "read",
    "simplify",
    "solve",
    "test",
    "train",
    "unpack_bits",
    "verify",
]

if TYPE_CHECKING:
    from nandnet.api.public import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        """Names load on first use, so that a command handles Ctrl-C before the long imports."""
        if name not in __all__:
            raise AttributeError(f"module 'nandnet' has no attribute {name!r}")
        value = globals()[name] = getattr(import_module("nandnet.api.public"), name)
        return value

    def __dir__() -> list[str]:
        return [*{*globals(), *__all__}]
