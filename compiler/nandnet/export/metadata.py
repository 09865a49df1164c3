"""What a model file says about itself, so that its columns and neurons can be found by name."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from nandnet.network import Model, unit_labels
from nandnet.ports import Port


def describe(model: Model) -> dict[str, Any]:
    return {
        "name": model.name,
        "layout": model.layout,
        "activation": model.activation,
        "linear_output": model.linear_output,
        "inputs": _ports(model.inputs),
        "outputs": _ports(model.outputs),
        "registers": _ports(model.registers),
        "initial_state": model.initial_state,
        "output_units": model.output_units.tolist(),
        "labels": _labels(model),
    }


def _ports(ports: Sequence[Port]) -> list[dict[str, Any]]:
    return [{"name": port.name, "width": port.width} for port in ports]


def _labels(model: Model) -> list[dict[int, str]]:
    """Each layer's labels by index. Those of relays would be most of a large file."""
    labels = unit_labels(model)
    worth_a_label = np.concatenate([np.ones(model.source_count, dtype=np.bool_), ~model.relays])
    worth_a_label[model.output_units] = True
    return [
        {i: labels[start + i] for i in np.flatnonzero(worth_a_label[start:stop]).tolist()}
        for start, stop in pairwise(model.layer_starts.tolist())
    ]
