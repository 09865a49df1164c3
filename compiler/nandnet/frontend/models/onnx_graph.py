"""A dense feed-forward ONNX model as a network. Its nodes are run on signals, not on numbers."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import onnx
from google.protobuf.message import DecodeError
from onnx import GraphProto, ModelProto, NodeProto, ValueInfoProto, helper, numpy_helper

from nandnet.frontend.models.given_arrays import CLASS, Names, named_ports, port_widths
from nandnet.frontend.models.onnx_operators import OnnxInterpreter, attributes, describe
from nandnet.frontend.models.originals import Original, Unreadable
from nandnet.frontend.models.signals import FLOAT32_EPSILON, Signal
from nandnet.frontend.models.tracer import Levels, Tracer, check_size
from nandnet.ir import Network
from nandnet.support.errors import NandnetError, summarise
from nandnet.support.ordering import LoopError, in_order

_RANDOM = ("Bernoulli", "Multinomial", "Random")
_KEEP_THE_ORDER = ("Softmax", "LogSoftmax", "Sigmoid")


def parse(data: bytes) -> ModelProto:
    try:
        model = onnx.load_model_from_string(data)
    except DecodeError:
        model = ModelProto()
    if not model.graph.output or not model.opset_import:
        raise NandnetError("this file is cut off, damaged, or not an ONNX model")
    check_size(sum(math.prod(tensor.dims) for tensor in model.graph.initializer))
    _check_fixed([*model.graph.node, *(x for f in model.functions for x in f.node)], model.graph)
    return model


def to_network(
    model: ModelProto,
    original: Original,
    *,
    name: str,
    levels: Levels | None,
    inputs: Names | None = None,
    outputs: Names | None = None,
) -> tuple[Network, Original]:
    """The network, and the original told what that network's outputs stand for."""
    tracer = Tracer(original.input_ports(inputs), levels, has_original=True)
    interpreter = started(model, tracer, batch_size(model))
    if any(node.op_type == "BatchNormalization" for node in model.graph.node):
        tracer.notes.append("batch normalisation is folded into the weights")
    scores, last_nodes = _scores(model, original.argmax)
    wanted = [scores] if scores else [each.name for each in model.graph.output]
    for node in needed_nodes(model, wanted):
        interpreter.run(node)
    results = {tensor: interpreter.signal(tensor) for tensor in wanted}
    result = Signal.joined(list(results.values()))
    if scores:
        result = tracer.class_number(_as_scores(results[scores], last_nodes, tracer.notes))
        original = replace(original, digits=result.size)
    names = CLASS if scores else port_widths({x: each.size for x, each in results.items()}, "y")
    network = tracer.network(name, result, named_ports(outputs or names, result.size, "output"))
    is_exact = not tracer.close_calls and (network.has_only_steps or not result.error.any())
    return network, replace(original, output_levels=tracer.output_levels, is_exact=is_exact)


def started(model: ModelProto, tracer: Tracer, batch: int | None) -> OnnxInterpreter:
    """An interpreter in which the model's inputs are the tracer's."""
    interpreter, bits, first = OnnxInterpreter(model, tracer, batch), tracer.inputs(), 0
    for tensor, (shape, dtype) in input_types(model).items():
        places = first + np.arange(math.prod(shape)).reshape(shape)
        interpreter.values[tensor], interpreter.types[tensor] = bits.picked(places), dtype
        first += places.size
    return interpreter


def input_types(model: ModelProto) -> dict[str, tuple[tuple[int, ...], np.dtype[Any]]]:
    """The shape and the type of each input. Of two or more axes, the first is the batch."""
    return {each.name: _input_type(each) for each in _inputs(model)}


def batch_size(model: ModelProto) -> int | None:
    """The size that it was exported with, or 0 if any will do. None if there is no batch."""
    shapes = (each.type.tensor_type.shape.dim for each in _inputs(model))
    return next((int(axes[0].dim_value) for axes in shapes if len(axes) > 1), None)


def _inputs(model: ModelProto) -> list[ValueInfoProto]:
    stored = {tensor.name for tensor in model.graph.initializer}
    return [each for each in model.graph.input if each.name not in stored]


def needed_nodes(model: ModelProto, tensors: list[str]) -> Iterator[NodeProto]:
    """The nodes that these tensors depend on, each after those that it reads."""
    nodes = list(model.graph.node)
    makers = {tensor: k for k, node in enumerate(nodes) for tensor in node.output if tensor}
    reads = {k: [makers[x] for x in node.input if x in makers] for k, node in enumerate(nodes)}
    try:
        order = list(in_order(reads))
    except LoopError as error:
        loop = summarise([describe(nodes[k]) for k in error.args[0]])
        raise NandnetError(f"the graph has a cycle, in which each reads the next: {loop}") from None
    needed = {makers[tensor] for tensor in tensors if tensor in makers}
    for k in reversed(order):
        needed.update(reads[k] if k in needed else ())
    return (nodes[k] for k in order if k in needed)


def _check_fixed(nodes: Sequence[NodeProto], graph: GraphProto) -> None:
    """Refuse what is random, in training mode or in another file, in inner graphs too."""
    constants = {tensor.name: tensor for tensor in graph.initializer}
    for tensor in [*graph.initializer, *(each.t for node in nodes for each in node.attribute)]:
        if tensor.data_location == tensor.EXTERNAL:
            raise NandnetError(
                f"the tensor `{tensor.name}` is external data, in another file, which is not read",
                hint="export with `external_data=False`, or make one file of the two:"
                " `onnx.save(onnx.load(path), new_path)`",
            )
    for node in nodes:
        for each in node.attribute:
            if each.type == each.GRAPH:
                _check_fixed(each.g.node, each.g)
            elif node.op_type == "Constant" and each.type == each.TENSOR:
                constants |= dict.fromkeys(node.output, each.t)
        if node.op_type.startswith(_RANDOM):
            raise NandnetError(f"{describe(node)} is random, so this model is no function")
        trains = node.op_type == "BatchNormalization" and (
            any(node.output[1:]) or attributes(node).get("training_mode")
        )
        if node.op_type == "Dropout" and any(mode := node.input[2:3]):
            trains = mode[0] not in constants or numpy_helper.to_array(constants[mode[0]]).any()
        if trains:
            message = f"{describe(node)} is in training mode"
            raise NandnetError(message, hint="call `eval()` before you export")


def _input_type(value: ValueInfoProto) -> tuple[tuple[int, ...], np.dtype[Any]]:
    tensor = value.type.tensor_type
    shape = [axis.dim_value if axis.HasField("dim_value") else -1 for axis in tensor.shape.dim]
    shape = [1, *shape[1:]] if len(shape) > 1 else shape
    if min(shape, default=-1) < 0:
        raise NandnetError(
            f"the input `{value.name}` has no fixed size",
            hint="export the model with every axis fixed but the first, which is the batch",
        )
    if tensor.elem_type not in {*helper.get_all_tensor_dtypes()} - {onnx.TensorProto.STRING}:
        raise NandnetError(f"the input `{value.name}` is not a tensor of numbers")
    return tuple(shape), helper.tensor_dtype_to_np_dtype(tensor.elem_type)


def _scores(model: ModelProto, argmax: bool) -> tuple[str | None, list[NodeProto]]:
    """If the options or the model ask for a class: the tensor of scores, and the nodes after it."""
    makers = {node.output[0]: node for node in model.graph.node if node.output}
    tensor, *others = (each.name for each in model.graph.output)
    if others and argmax:
        raise NandnetError(f"--argmax takes one tensor of scores, and there are {1 + len(others)}")
    last_nodes: list[NodeProto] = []
    while not others and (node := makers.pop(tensor, None)) and node.input:
        is_first = node.op_type == "ArgMax" and not attributes(node).get("select_last_index")
        if (is_first and not last_nodes) or (argmax and node.op_type in _KEEP_THE_ORDER):
            argmax = True
            last_nodes.append(node)
        elif node.op_type != "Identity":
            break
        tensor = node.input[0]
    return tensor if argmax else None, last_nodes


def _as_scores(scores: Signal, last_nodes: list[NodeProto], notes: list[str]) -> Signal:
    """The last nodes are left out, which needs all the scores to lie along their axis."""
    for node in last_nodes:
        axis = attributes(node).get("axis", 0 if node.op_type == "ArgMax" else -1)
        if node.op_type != "Sigmoid" and scores.shape[axis:][:1] != (scores.size,):
            raise Unreadable(f"{describe(node)} is not supported along one of several axes")
        if node.op_type != "ArgMax":
            notes.append(f"the last {node.op_type} is left out, as it keeps the scores' order")
            # Scores this near may be rounded to one value. A sigmoid flattens out exponentially.
            spread = 1 + np.exp(scores.reach.clip(max=99) * (node.op_type == "Sigmoid"))
            scores = replace(scores, error=scores.error + 2 * FLOAT32_EPSILON * spread)
    return replace(scores, shape=(scores.size,))
