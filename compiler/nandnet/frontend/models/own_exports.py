"""nandnet's own exports, whole: the weights are the file's, and the rest is in its metadata."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.sparse import csr_array

from nandnet.frontend.models.signals import Signal
from nandnet.frontend.models.tracing import Tracer
from nandnet.ir import Interface, Layer, Network, Port, activation_named, editing, stacked, storage
from nandnet.support.errors import NandnetError

if TYPE_CHECKING:
    from onnx import ModelProto


def from_onnx(model: ModelProto) -> Network | None:
    """None if nandnet did not write it, or if another tool has rewritten its graph since."""
    from nandnet.frontend.models.onnx_graph import needed_nodes
    from nandnet.frontend.models.onnx_operators import OnnxInterpreter

    texts = {each.key: each.value for each in model.metadata_props}
    if model.producer_name != "nandnet" or "saved" not in texts:
        return None
    with _as_damage():
        if json.loads(texts["operators"]) != Counter(node.op_type for node in model.graph.node):
            return None
        described = {key: json.loads(texts[key]) for key in ("saved", "output_units", "checksum")}
        activations = described["saved"]["activations"]
        sums = [node.output[0] for node in model.graph.node if node.name.endswith(".sums")]
        if len(sums) != len(activations):
            return None
        tracer = Tracer([Port("sources", count := _source_count(described))], levels=(0, 1))
        interpreter = OnnxInterpreter(model, tracer, is_own=True)
        interpreter.values["inputs"] = Signal.of_units(0, (1, count))
        for node in needed_nodes(model, sums):
            layer, _, part = node.name.partition(".")
            if layer not in interpreter.values:  # Else this is its activation, which it has had.
                interpreter.run(node)
            if part == "sums":
                activation = activation_named(activations[len(tracer.layers)])
                values = tracer.layer(interpreter.signal(node.output[0]), activation)
                interpreter.values[layer] = interpreter.values[node.output[0]] = values
        return _whole(described, tracer.layers)


def from_safetensors(path: Path) -> Network:
    from safetensors import SafetensorError, safe_open

    with _as_damage(SafetensorError), safe_open(path, "numpy") as file:
        described = json.loads((file.metadata() or {}).get("nandnet", "{}"))
        if "saved" not in described:
            raise NandnetError(
                "this file holds weights, but does not say what network they belong to",
                hint="load them into their module for `nandnet.from_torch`, or export it as ONNX",
            )
        tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        return _whole(described, list(_layers(described, tensors)))


def _layers(described: Mapping[str, Any], tensors: Mapping[str, Any]) -> Iterator[Layer]:
    """The reverse of `export.tensors`."""
    first, stop = 0, _source_count(described)
    for k, activation in enumerate(described["saved"]["activations"]):
        weights, biases = (tensors[f"{2 * k}.{key}"] * np.float64(1) for key in ("weight", "bias"))
        if weights.ndim == 1:
            weights = weights, (tensors[f"{2 * k}.neurons"], tensors[f"{2 * k}.sources"])
        own = csr_array(weights, shape=(len(biases), stop - first))
        arrays = own.data.astype(np.float64), own.indices + first, own.indptr
        yield Layer(csr_array(arrays, shape=(len(biases), stop)), biases, activation)
        first, stop = stop * (described["saved"]["layout"] == "layered"), stop + len(biases)


def _source_count(described: Mapping[str, Any]) -> int:
    ports = described["saved"]["inputs"] + described["saved"]["registers"]
    return sum(int(port["width"]) for port in ports)


def _whole(described: Mapping[str, Any], layers: Sequence[Layer]) -> Network:
    outputs = np.array(described["output_units"], dtype=np.int32)
    sources, sinks = Port("sources", _source_count(described)), Port("sinks", len(outputs))
    bare = stacked(Interface(name="", inputs=(sources,), outputs=(sinks,)), layers, outputs)
    arrays = storage.arrays_of(bare)
    network = storage.from_parts(described["saved"], lambda name, _: arrays[name])
    is_unchanged = editing.checksum(network) == described["checksum"]
    return network if is_unchanged else editing.without_claims(network)


@contextmanager
def _as_damage(also: type[Exception] = ValueError) -> Iterator[None]:
    try:
        yield
    except NandnetError:
        raise
    except (LookupError, OverflowError, TypeError, ValueError, also) as error:
        raise NandnetError(f"this file is cut off or damaged ({error})") from None
