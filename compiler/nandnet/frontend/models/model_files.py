"""A network from an .onnx or .safetensors file. Neither format can hold code.

nandnet's own exports come back neuron for neuron. In ONNX the graph alone gives the function. The
metadata gives the ports, and also the names if the network is still the one that was exported.
"""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.sparse import csr_array

from nandnet.frontend.models.coding import ModelOptions
from nandnet.frontend.models.originals import Original, imported
from nandnet.frontend.models.signals import Signal
from nandnet.frontend.models.tracer import Tracer, Unreadable
from nandnet.ir import (
    LINEAR,
    STEP,
    Activation,
    Design,
    Interface,
    Layer,
    Network,
    Port,
    editing,
    stacked,
    storage,
)
from nandnet.support import files
from nandnet.support.arrays import Mask
from nandnet.support.errors import Location, NandnetError
from nandnet.support.extras import needing

if TYPE_CHECKING:
    from onnx import ModelProto


def read_model(path: Path, **options: Any) -> Network | Design:
    """The options are those of `ModelOptions`."""
    data = files.read_bytes(path)
    try:
        if path.suffix.lower() == ".onnx":
            return _read_onnx(data, path, ModelOptions(**options))
        with needing("safetensors"):
            return _own_safetensors(path)
    except NandnetError as error:
        raise error.at(Location(str(path))) from None


def _read_onnx(data: bytes, path: Path, options: ModelOptions) -> Network | Design:
    with needing("onnx"):
        from nandnet.frontend.models import onnx_graph
    with needing("onnxruntime"):
        from nandnet.frontend.models.onnx_session import in_onnxruntime

    model = onnx_graph.parse(data, path.parent)
    original = in_onnxruntime(model, options)

    def by_structure() -> tuple[Network, Original]:
        if options == ModelOptions() and (own := _own_onnx(model, original)):
            return own
        return onnx_graph.to_network(model, original, options, name=path.stem)

    return imported(original, by_structure, name=path.stem)


class _VerbatimTracer(Tracer):
    """It leaves the weights of a step as they are."""

    def step(self, sums: Signal, *, or_equal: bool = False, matters: Mask | None = None) -> Signal:
        return super().step(sums, or_equal=True) if or_equal else self.layer(sums, STEP)

    def layer(self, sums: Signal, activation: Activation, is_optional: bool = False) -> Signal:
        self.close_calls += bool(sums.error.any())
        return super().layer(sums, activation)


def _own_onnx(model: ModelProto, original: Original) -> tuple[Network, Original] | None:
    """None if nandnet did not write it, or if its graph no longer fits its ports."""
    from nandnet.frontend.models.onnx_graph import input_types, needed_nodes, started

    texts = {each.key: each.value for each in model.metadata_props}
    if model.producer_name != "nandnet" or "saved" not in texts:
        return None
    with _as_damage():
        described = {key: json.loads(texts[key]) for key in ("saved", "output_units", "checksum")}
        count, activations = _source_count(described), described["saved"]["activations"]
        linear = {f"layer{k}.sums" for k, name in enumerate(activations) if name == LINEAR.name}
    if [shape for shape, _ in input_types(model).values()] != [(1, count)]:
        return None
    tracer = _VerbatimTracer([Port("sources", count)], knows_levels=True)
    interpreter = started(model, tracer, Signal.of_units(0, (count,)), batch=None)
    try:
        for node in needed_nodes(model, [x for each in model.graph.node for x in each.output]):
            interpreter.run(node)
            if node.name in linear:
                sums = interpreter.signal(node.output[0])
                interpreter.values[node.output[0]] = tracer.layer(sums, LINEAR)
        outputs = Signal.joined([interpreter.signal(each.name) for each in model.graph.output])
    except Unreadable:
        return None
    units = outputs.weights
    are_units = (np.diff(units.indptr) == 1).all() and (units.data == 1).all()
    with _as_damage():
        if not are_units or outputs.offsets.any() or outputs.size != len(described["output_units"]):
            return None
        network = _whole(described, tracer.layers, units.indices.tolist())
    return network, replace(original, is_exact=not (tracer.close_calls or network.is_smooth))


def _own_safetensors(path: Path) -> Network:
    from safetensors import SafetensorError, safe_open

    with _as_damage(SafetensorError), safe_open(path, "numpy") as file:
        described = json.loads((file.metadata() or {}).get("nandnet", "{}"))
        if "saved" not in described:
            raise NandnetError(
                "this file holds weights, but does not say what network they belong to",
                hint="load them into their module for `nandnet.from_torch`, or export it as ONNX",
            )
        tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        return _whole(described, list(_layers(described, tensors)), described["output_units"])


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


def _whole(described: Mapping[str, Any], layers: Sequence[Layer], outputs: list[int]) -> Network:
    sources, sinks = Port("sources", _source_count(described)), Port("sinks", len(outputs))
    interface = Interface(name="", inputs=(sources,), outputs=(sinks,))
    bare = stacked(interface, layers, np.array(outputs, dtype=np.int32))
    saved, arrays = described["saved"], storage.arrays_of(bare)
    found = editing.checksum(bare), outputs, [layer.activation for layer in layers]
    if found != (described["checksum"], described["output_units"], saved["activations"]):
        ports = {key: saved[key] for key in ("name", "inputs", "outputs", "registers")}
        saved = storage.metadata_of(bare) | ports
    return storage.from_parts(saved, lambda name, _: arrays[name])


@contextmanager
def _as_damage(also: type[Exception] = ValueError) -> Iterator[None]:
    try:
        yield
    except NandnetError:
        raise
    except (LookupError, OverflowError, TypeError, ValueError, also) as error:
        raise NandnetError(f"this file is cut off or damaged ({error})") from None
