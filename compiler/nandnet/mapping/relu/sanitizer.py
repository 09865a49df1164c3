"""Making a ReLU network safe on inputs that are not bits.

Between the bits, a ReLU circuit computes things that its source never would. So each input is
rounded first. No continuous function can round everywhere, and where an input is too near 1/2 to be
rounded, the outputs are forced to 0. For an input x and an output y of the circuit:

    below = relu(4 - 8x)        bit    = relu(1 - below)            x rounded, outside (3/8, 1/2)
    above = relu(8x - 4)        unsure = relu(2 - below - above)    at least 1 there
    short = relu(1 - y)         output = relu(1 - short - Σ unsure)

An input within 1/4 of its bit, or beyond it, leaves the outputs exact. Nothing here subtracts one
rounded number from another to get a bit, so all of this holds in floating point too.
"""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy.sparse import block_array, csr_array, diags_array, eye_array

from nandnet.ir import Neurons


def sanitized(neurons: Neurons) -> Neurons:
    """Each sink must be a linear neuron that nothing reads. It becomes that sink's `short`."""
    sources, sinks, count = neurons.source_count, neurons.output_units, len(neurons.biases)
    signs, biases = np.ones(count), neurons.biases.copy()
    signs[sinks - sources], biases[sinks - sources] = -1, 1 - biases[sinks - sources]
    circuit = csr_array(diags_array(signs) @ neurons.weights)
    each, shorts = eye_array(sources), eye_array(count, format="csr")[sinks - sources]
    # For each kind of unit: its weights on the kinds that it reads, and its biases.
    units: dict[str, tuple[dict[str, Any], Any]] = {
        "input": ({}, np.zeros(sources)),
        "below": ({"input": -8 * each}, np.full(sources, 4)),
        "above": ({"input": 8 * each}, np.full(sources, -4)),
        "bit": ({"below": -each}, np.ones(sources)),
        "unsure": ({"below": -each, "above": -each}, np.full(sources, 2)),
        "doubt": ({"unsure": np.ones((1, sources))}, np.zeros(1)),
        "circuit": ({"bit": circuit[:, :sources], "circuit": circuit[:, sources:]}, biases),
        "safe": (
            {"circuit": -shorts, "doubt": -np.ones((len(sinks), 1))},
            np.ones(len(sinks)),
        ),
        "output": ({"safe": eye_array(len(sinks))}, np.zeros(len(sinks))),
    }
    blocks = [
        [csr_array(reads.get(kind, (len(own), len(units[kind][1])))) for kind in units]
        for reads, own in units.values()
    ]
    weights = csr_array(block_array(blocks)).astype(np.float64)[sources:]
    return replace(
        neurons,
        weights=weights,
        biases=np.concatenate([own for _, own in units.values()], dtype=np.float64)[sources:],
        output_units=np.arange(weights.shape[1])[-len(sinks) :],
        names={name: unit + 4 * sources + 1 for name, unit in neurons.names.items()},
    )
