"""Networks with exactly the weights that a test gives, which no compile has touched."""

import numpy as np
from scipy.sparse import csr_array

import nandnet
from nandnet.ir import Port
from nandnet.ir.activations import activation_named


def dense(*layers, activations=(), kind="unsigned"):
    """A layered network from (weights, biases) pairs, with inputs x0, x1, … and outputs y0, …."""
    starts = np.cumsum([0, len(layers[0][0][0]), *(len(biases) for _, biases in layers)])
    weights = np.zeros((starts[-1], starts[-1]))
    for k, (block, _) in enumerate(layers):
        weights[starts[k + 1] : starts[k + 2], starts[k] : starts[k + 1]] = block
    return nandnet.Network(
        name="dense",
        inputs=tuple(Port(f"x{k}", kind=kind) for k in range(starts[1])),
        outputs=tuple(Port(f"y{k}", kind=kind) for k in range(starts[-1] - starts[-2])),
        layout="layered",
        weights=csr_array(weights[starts[1] :]),
        biases=np.concatenate([biases for _, biases in layers], dtype=np.float64),
        layer_sizes=np.diff(starts)[1:],
        output_units=np.arange(starts[-2], starts[-1]),
        layer_activations=tuple(map(activation_named, activations)),
    )


def one_neuron(weights, bias):
    return dense(([weights], [bias]))
