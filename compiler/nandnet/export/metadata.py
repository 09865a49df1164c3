"""What a model file says about itself, so that its columns and neurons can be found by name."""

from dataclasses import asdict, replace
from itertools import pairwise
from typing import Any

import numpy as np

from nandnet.ir import LINEAR, Network, editing, storage, unit_labels


def describe(network: Network) -> dict[str, Any]:
    return {
        "name": network.name,
        "layout": network.layout,
        "activation": network.activation,
        "activations": [each.name for each in network.layer_activations],
        "linear_output": network.layer_activations[-1:] == (LINEAR,),
        "inputs": [port.summary for port in network.inputs],
        "outputs": [port.summary for port in network.outputs],
        "registers": [port.summary for port in network.registers],
        "approximates": network.approximates and asdict(network.approximates),
        "initial_state": network.initial_state,
        "output_units": network.output_units.tolist(),
        "labels": _labels(network),
        # Other tools may change the weights and keep all this.
        "checksum": editing.checksum(network),
        "saved": storage.metadata_of(replace(network, check=None, hints=())),
    }


def _labels(network: Network) -> list[dict[int, str]]:
    """Each layer's labels by index. Those of relays would be most of a large file."""
    labels = unit_labels(network)
    worth_a_label = np.concatenate([np.ones(network.source_count, dtype=np.bool_), ~network.relays])
    worth_a_label[[*network.output_units, *network.names.values()]] = True
    return [
        {i: labels[start + i] for i in np.flatnonzero(worth_a_label[start:stop]).tolist()}
        for start, stop in pairwise(network.layer_starts.tolist())
    ]
