"""ONNX: one input and one output, each (batch, columns).

A small network is the textbook's MatMul, Add and activation for each layer. A large one would be
nearly all zeros that way, and onnxruntime makes sparse constants dense as it loads them. So its
values are turned to (units, batch), where Gather picks each neuron's sources as whole rows.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper
from scipy.sparse import csr_array

from nandnet.export.metadata import describe
from nandnet.export.precision import float_type
from nandnet.ir import Activation, Layer, Matrix, Network, dense_size
from nandnet.support.arrays import Indices, offsets
from nandnet.support.errors import NandnetError

MAX_DENSE_WEIGHTS = 1 << 20
MAX_CONSTANT_BYTES = 1_500_000_000
# Later versions do not load in every onnxruntime.
_OPSET, _IR_VERSION = 17, 8


@dataclass
class _Graph:
    """Nodes and constants. A tensor is known by its name."""

    dtype: type
    nodes: list[onnx.NodeProto] = field(default_factory=list)
    constants: list[onnx.TensorProto] = field(default_factory=list)
    constant_bytes: int = 0

    @property
    def onnx_type(self) -> int:
        return helper.np_dtype_to_tensor_dtype(np.dtype(self.dtype))

    def node(self, name: str, operator: str, *inputs: str, **attributes: Any) -> str:
        self.nodes.append(helper.make_node(operator, inputs, [name], name, **attributes))
        return name

    def constant(self, name: str, values: NDArray[Any]) -> str:
        self.constant_bytes += values.nbytes
        if self.constant_bytes > MAX_CONSTANT_BYTES:
            raise NandnetError(
                f"this network needs more than {MAX_CONSTANT_BYTES / 1e6:,.0f} MB,"
                " the limit for an ONNX file",
                hint="compile it with --layout skip, which needs no relays",
            )
        self.constants.append(numpy_helper.from_array(values, name))
        return name

    def compact(self, name: str, values: NDArray[Any]) -> str:
        """A constant that is stored in the narrowest type that holds it, and widened on load."""
        for narrow in (np.int8, np.int16):
            stored = values.clip(np.iinfo(narrow).min, np.iinfo(narrow).max).astype(narrow)
            if values.size > 100 and np.array_equal(stored, values):
                wide = helper.np_dtype_to_tensor_dtype(values.dtype)
                return self.node(name, "Cast", self.constant(f"{name}.stored", stored), to=wide)
        return self.constant(name, values)

    def joined(self, name: str, tensors: Sequence[str], axis: int) -> str:
        return tensors[0] if len(tensors) == 1 else self.node(name, "Concat", *tensors, axis=axis)

    def picked(self, name: str, tensor: str, indices: Indices, axis: int = 0) -> str:
        constant = self.compact(f"{name}.indices", indices.astype(np.int32))
        return self.node(name, "Gather", tensor, constant, axis=axis)


def onnx_file(network: Network) -> bytes:
    graph = _forward_pass(network)
    inputs, outputs = (
        helper.make_tensor_value_info(name, graph.onnx_type, ["batch", len(columns)])
        for name, columns in (("inputs", network.source_names), ("outputs", network.sink_names))
    )
    proto = helper.make_model(
        helper.make_graph(graph.nodes, network.name or "_", [inputs], [outputs], graph.constants),
        opset_imports=[helper.make_opsetid("", _OPSET)],
        ir_version=_IR_VERSION,
        producer_name="nandnet",
    )
    described = describe(network)
    helper.set_model_props(proto, {key: json.dumps(each) for key, each in described.items()})
    return bytes(proto.SerializeToString())


def _forward_pass(network: Network) -> _Graph:
    graph = _Graph(float_type(network))
    small = dense_size(network) <= MAX_DENSE_WEIGHTS
    unit_axis, weighted_sums = (1, _dense_sums) if small else (0, _sparse_sums)
    # A tier is the inputs or a layer. Each layer joins only the tiers that it reads.
    tiers = ["inputs" if small else graph.node("sources", "Transpose", "inputs", perm=[1, 0])]
    bounds = np.concatenate([[0], network.layer_starts])
    if any("Greater" in each.onnx_operators for each in network.layer_activations):
        graph.constant("zero", np.zeros((), dtype=graph.dtype))
    for k, (start, stop) in enumerate(pairwise(network.layer_starts - network.source_count)):
        name, rows = f"layer{k}", network.weights[start:stop]
        read, columns, width = _join_tiers(bounds, rows.indices)
        weights = csr_array((rows.data, columns, rows.indptr), shape=(stop - start, width))
        sources = graph.joined(f"{name}.sources", [tiers[tier] for tier in read], unit_axis)
        sums = weighted_sums(graph, name, sources, Layer(weights, network.biases[start:stop]))
        tiers.append(_activate(graph, name, sums, network.layer_activations[k]))
    result = tiers[-1]
    if network.layout == "skip":
        read, columns, _ = _join_tiers(bounds, network.output_units)
        units = graph.joined("units", [tiers[tier] for tier in read], unit_axis)
        result = graph.picked("output_units", units, columns, unit_axis)
    if small and result.endswith(".sums"):  # Some verifiers take only MatMul, Add and Relu.
        graph.nodes[-1].output[0] = "outputs"
    elif small:
        graph.node("outputs", "Identity", result)
    else:
        graph.node("outputs", "Transpose", result, perm=[1, 0])
    return graph


def _join_tiers(bounds: Indices, units: Indices) -> tuple[list[int], Indices, int]:
    """The tiers that hold `units`, the units' places when those are joined, and their width."""
    tiers = np.searchsorted(bounds, units, side="right") - 1
    # A layer of constants reads the inputs all the same, to learn the size of the batch.
    read = np.unique(tiers) if len(units) else np.zeros(1, dtype=np.int64)
    starts = offsets(bounds[read + 1] - bounds[read])
    places = units - bounds[tiers] + starts[np.searchsorted(read, tiers)]
    return read.tolist(), places, int(starts[-1])


def _dense_sums(graph: _Graph, name: str, sources: str, layer: Layer) -> str:
    """(batch, sources) to (batch, neurons)."""
    weights = graph.constant(f"{name}.weights", layer.weights.T.astype(graph.dtype).toarray())
    biases = graph.constant(f"{name}.biases", layer.biases.astype(graph.dtype))
    products = graph.node(f"{name}.products", "MatMul", sources, weights)
    return graph.node(f"{name}.sums", "Add", products, biases)


def _sparse_sums(graph: _Graph, name: str, sources: str, layer: Layer) -> str:
    """(sources, batch) to (neurons, batch). A matrix that is well filled stays a MatMul."""
    weights = layer.weights
    if weights.shape[0] * weights.shape[1] <= 4 * weights.nnz:
        dense = graph.compact(f"{name}.weights", weights.astype(graph.dtype).toarray())
        products = graph.node(f"{name}.products", "MatMul", dense, sources)
    else:
        products = _gathered_products(graph, name, sources, weights)
    biases = graph.compact(f"{name}.biases", layer.biases.astype(graph.dtype)[:, None])
    return graph.node(f"{name}.sums", "Add", products, biases)


def _gathered_products(graph: _Graph, name: str, sources: str, weights: Matrix) -> str:
    """Neurons go in groups of like fan-in, so that one wide neuron does not pad all the rest."""
    groups = np.ceil(np.log2(np.diff(weights.indptr).clip(min=2))).astype(np.int32)
    parts = [
        _padded_products(graph, f"{name}.group{group}", sources, weights[groups == group])
        for group in np.unique(groups)
    ]
    if len(parts) == 1:
        return parts[0]
    places = np.argsort(np.argsort(groups, kind="stable"))
    return graph.picked(f"{name}.products", graph.joined(f"{name}.groups", parts, 0), places)


def _padded_products(graph: _Graph, name: str, sources: str, weights: Matrix) -> str:
    """Gather (fan-in, neurons, batch), weigh it, and add up its first axis."""
    fan_in = np.diff(weights.indptr)
    used = np.arange(max(1, fan_in.max())) < fan_in[:, None]
    indices, values = np.zeros(used.shape, np.int32), np.zeros(used.shape)
    indices[used], values[used] = weights.indices, weights.data
    read = graph.picked(f"{name}.read", sources, indices.T)
    factors = graph.compact(f"{name}.weights", values.T[:, :, None].astype(graph.dtype))
    terms = graph.node(f"{name}.terms", "Mul", read, factors)
    axes = graph.constant(f"{name}.axes", np.zeros(1, dtype=np.int64))
    return graph.node(f"{name}.products", "ReduceSum", terms, axes, keepdims=0)


def _activate(graph: _Graph, name: str, values: str, activation: Activation) -> str:
    """The last node has the layer's own name."""
    for operator in activation.onnx_operators:
        node = name if operator == activation.onnx_operators[-1] else f"{name}.fires"
        operands = [values, "zero"] if operator == "Greater" else [values]
        attributes = {"to": graph.onnx_type} if operator == "Cast" else {}
        values = graph.node(node, operator, *operands, **attributes)
    return values
