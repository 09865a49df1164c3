"""The logic that stands for a sigmoid network: what its outputs round to, where that is known.

Its step form is the first choice, since that keeps the network's structure. But a sigmoid that is
far from its bit can mislead the neurons that read it, so the two are compared.
"""

import warnings

import numpy as np

from nandnet.api.circuits import PublicNetwork
from nandnet.ir import SIGMOID, Design, DesignBuilder, Network
from nandnet.logic.cells.tables import RowTable
from nandnet.runtime import every_input
from nandnet.support.arrays import Bits
from nandnet.support.errors import GuaranteeWarning

STEP_FORM, ROUNDED_OUTPUTS = "its step form", "its outputs, rounded to bits"
_MOST_INPUTS, _MOST_PRODUCTS = 16, 1 << 28
"""Limits on running every input."""


def as_bits(network: Network) -> tuple[Network | Design, str]:
    """The logic, and words for what it is. It warns if the network may answer otherwise."""
    from nandnet.learning.gain import is_guaranteed

    soft = PublicNetwork.of(network)
    hard = soft.to_step()
    only_last_is_soft = SIGMOID not in soft.layer_activations[:-1] and not soft.registers
    if only_last_is_soft or is_guaranteed(soft):
        return hard, STEP_FORM
    doubt = "are not proved to equal its step form's"
    if _can_run_every_input(soft):
        rows = every_input(soft)
        rounded, stepped = (each.evaluate(rows) > 0.5 for each in (soft, hard))
        if not (count := (rounded != stepped).any(axis=1).sum()):
            return hard, STEP_FORM
        if soft.gain is None:  # A softened circuit stands for the circuit, however low its gain.
            return _table(soft, rows, rounded.view(np.uint8)), ROUNDED_OUTPUTS
        doubt = f"differ from its step form's on {count:,} of {len(rows):,} inputs"
    message = f"the rounded outputs of `{soft.name}` {doubt}, so this answer may not hold for them"
    warnings.warn(message, GuaranteeWarning, stacklevel=3)
    return hard, STEP_FORM


def _can_run_every_input(network: Network) -> bool:
    is_small = network.input_bits <= _MOST_INPUTS and not network.registers
    return is_small and network.weights.nnz << network.input_bits <= _MOST_PRODUCTS


def _table(network: Network, rows: Bits, outputs: Bits) -> Design:
    builder = DesignBuilder(network.name)
    sources = builder.sources_like(network)
    builder.sinks_like(network, builder.cell(RowTable(rows, outputs), sources))
    return builder.design()
