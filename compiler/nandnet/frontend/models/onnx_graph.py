"""A feed-forward ONNX model as a network. Its nodes are run on signals, not on numbers."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from google.protobuf.message import DecodeError
from onnx import GraphProto, ModelProto, NodeProto, ValueInfoProto, helper, numpy_helper

from nandnet.frontend.models.coding import ModelOptions
from nandnet.frontend.models.given_arrays import CLASS, Names, named_ports, port_widths
from nandnet.frontend.models.onnx_operators import OnnxInterpreter, attributes, describe, greater
from nandnet.frontend.models.originals import Original
from nandnet.frontend.models.signals import FLOAT32_EPSILON, Signal
from nandnet.frontend.models.thresholds import WIDE_FAN_IN
from nandnet.frontend.models.tracer import Tracer, Unreadable, check_size, note_on_threshold
from nandnet.ir import Network
from nandnet.support.errors import NandnetError, summarise
from nandnet.support.files import record_input
from nandnet.support.ordering import LoopError, in_order

_RANDOM = ("Bernoulli", "Multinomial", "Random")
_ONLY_RESHAPE = ("Identity", "Flatten", "Reshape", "Squeeze", "Unsqueeze")
_EACH_ALIKE = ("Add", "Sub", "Mul", "Div", "Cast", "Identity")
_KEEP_THE_ORDER = ("Softmax", "LogSoftmax", "Sigmoid")


def parse(data: bytes, folder: Path | None = None) -> ModelProto:
    """Weights that are in other files are read only from the model's own `folder`."""
    try:
        model = onnx.load_model_from_string(data)
    except DecodeError:
        model = ModelProto()
    if not model.graph.output or not model.opset_import:
        raise NandnetError("this file is cut off, damaged, or not an ONNX model")
    check_size(sum(math.prod(tensor.dims) for tensor in model.graph.initializer))
    if folder:
        try:
            entries = (entry for each in model.graph.initializer for entry in each.external_data)
            for name in {entry.value for entry in entries if entry.key == "location"}:
                record_input(folder / name)
            onnx.load_external_data_for_model(model, str(folder.resolve()))
        except (OSError, RuntimeError, ValueError, onnx.checker.ValidationError) as error:
            raise NandnetError(
                f"this model's weights are in another file, which cannot be read: {error}",
                hint="that file must be whole, in the model's own folder, and no link",
            ) from None
    _check_fixed([*model.graph.node, *(x for f in model.functions for x in f.node)], model.graph)
    return model


def to_network(
    model: ModelProto,
    original: Original,
    options: ModelOptions,
    *,
    name: str,
    inputs: Names | None = None,
    outputs: Names | None = None,
) -> tuple[Network, Original]:
    """The network, and the original told what that network's outputs stand for."""
    knows_levels = options.levels is not None or bool(options.groups)
    tracer = Tracer(original.inputs.ports(inputs), knows_levels=knows_levels)
    interpreter = started(model, tracer, original.inputs.signal(tracer), batch_size(model))
    if any(node.op_type == "BatchNormalization" for node in model.graph.node):
        tracer.notes.append("batch normalisation is folded into the weights")
    level = original.threshold
    scores, last_nodes = _scores(model, original.argmax) if level is None else (None, [])
    wanted = [scores] if scores else [each.name for each in model.graph.output]
    if level is not None:
        results = {tensor: _above(model, interpreter, tensor, level) for tensor in wanted}
        tracer.notes.append(note_on_threshold(level))
    else:
        for node in needed_nodes(model, wanted):
            interpreter.run(node)
        results = {tensor: interpreter.output(tensor) for tensor in wanted}
    result = Signal.joined(list(results.values()))
    if scores and result.size == 1:  # One score is a probability, or else a logit.
        output = model.graph.output[0].name
        if any(node.op_type != "Sigmoid" for node in last_nodes):
            raise Unreadable(f"{describe(last_nodes[0])} is not supported on a single score")
        original = replace(original, threshold=0 if _logit(model, output) is None else 0.5)
        return to_network(
            model, original, options, name=name, inputs=inputs, outputs=outputs or CLASS
        )
    if scores:
        result = tracer.class_number(_as_scores(model, interpreter, original, scores, last_nodes))
        original = replace(original, digits=result.size)
    names = CLASS if scores else port_widths({x: each.size for x, each in results.items()}, "y")
    network = tracer.network(name, result, named_ports(outputs or names, result.size, "output"))
    is_exact = not tracer.close_calls and (network.has_only_steps or not result.worst_error.any())
    original = replace(original, output_levels=tracer.output_levels, close_calls=tracer.close_calls)
    return network, replace(original, is_exact=is_exact)


def started(
    model: ModelProto, tracer: Tracer, inputs: Signal, batch: int | None
) -> OnnxInterpreter:
    """An interpreter in which the model's inputs hold these entries."""
    interpreter, first = OnnxInterpreter(model, tracer, batch), 0
    for tensor, (shape, dtype) in input_types(model).items():
        places = first + np.arange(math.prod(shape)).reshape(shape)
        interpreter.values[tensor], interpreter.types[tensor] = inputs.picked(places), dtype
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
    given = [each for node in nodes for each in node.attribute]
    sparse = [*graph.sparse_initializer, *(each.sparse_tensor for each in given)]
    parts = [part for each in sparse for part in (each.values, each.indices)]
    for tensor in [*graph.initializer, *(each.t for each in given), *parts]:
        if tensor.data_location == tensor.EXTERNAL:
            raise NandnetError(f"the tensor `{tensor.name}` is in another file, which is not read")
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


def _logit(model: ModelProto, tensor: str) -> str | None:
    """The tensor that this one is the sigmoid of, if there is one."""
    makers = {node.output[0]: node for node in model.graph.node if node.output and node.input}
    while (node := makers.pop(tensor, None)) and node.op_type in _ONLY_RESHAPE:
        tensor = node.input[0]
    return node.input[0] if node and node.op_type == "Sigmoid" else None


def _above(model: ModelProto, interpreter: OnnxInterpreter, tensor: str, level: float) -> Signal:
    """Whether each entry is above the level. That of a last sigmoid is moved to its argument."""
    logit = _logit(model, tensor) if 0 < level < 1 else None
    for node in needed_nodes(model, [tensor := logit or tensor]):
        interpreter.run(node)
    x, dtype = interpreter.output(tensor), interpreter.types[tensor]
    if not logit:
        return greater(interpreter, x, np.array(level, dtype if dtype.kind == "f" else float))
    blurred = replace(x, error=x.error + 2 * FLOAT32_EPSILON / (level * (1 - level)), extreme=None)
    return interpreter.tracer.step(blurred.shifted(-math.log(level / (1 - level))))


def _as_scores(
    model: ModelProto,
    interpreter: OnnxInterpreter,
    original: Original,
    tensor: str,
    last_nodes: list[NodeProto],
) -> Signal:
    """The last nodes are left out, which needs all the scores to lie along their axis."""
    scores, tracer = interpreter.signal(tensor), interpreter.tracer
    places = scores.places[:, -1:] if original.scores_each_token(scores.shape) else scores.places
    blur = np.zeros(scores.size)
    for node in last_nodes:
        axis = attributes(node).get("axis", 0 if node.op_type == "ArgMax" else -1)
        if node.op_type != "Sigmoid" and scores.shape[axis:][:1] != (places.size,):
            raise Unreadable(f"{describe(node)} is not supported along one of several axes")
        if node.op_type != "ArgMax":
            tracer.notes.append(
                f"the last {node.op_type} is left out, as it keeps the scores' order"
            )
            # Scores this near may be rounded to one value. A sigmoid flattens out exponentially.
            spread = 1 + np.exp(scores.reach.clip(max=99) * (node.op_type == "Sigmoid"))
            blur += 2 * FLOAT32_EPSILON * spread
    scores = replace(scores, error=scores.error + blur)
    counts, unit = _unscaled(model, interpreter, tensor)
    if (
        counts.size != scores.size
        or not counts.is_whole.all()
        or scores.worst_error.max() >= unit / 4
    ):
        return scores.picked(places.ravel())
    # Equal counts are rounded alike, and the others are too far apart to change places.
    counts = counts.picked(places.ravel())
    is_long = counts.fan_in.max() > WIDE_FAN_IN and tracer.reads_bits(counts)
    return tracer.counted(counts) if interpreter.gates and is_long else counts


def _unscaled(model: ModelProto, interpreter: OnnxInterpreter, tensor: str) -> tuple[Signal, float]:
    """What the scores were before they were all shifted and scaled alike, and by what factor."""
    makers, unit = {node.output[0]: node for node in model.graph.node if node.output}, 1.0
    while (node := makers.get(tensor)) and node.op_type in _EACH_ALIKE:
        operands = [interpreter.values[name] for name in node.input]
        constants = [x.item() for x in operands if isinstance(x, np.ndarray) and x.size == 1]
        is_first = isinstance(operands[0], Signal)
        if len(constants) != len(operands) - 1 or (node.op_type == "Sub" and not is_first):
            break
        if node.op_type in ("Mul", "Div"):
            unit *= constants[0] if node.op_type == "Mul" else 1 / constants[0]
        tensor = node.input[not is_first]
    return interpreter.output(tensor), unit
