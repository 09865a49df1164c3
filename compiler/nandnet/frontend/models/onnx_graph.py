"""A dense feed-forward ONNX model as a network. Its nodes are run on signals, not on numbers."""

import math
from collections.abc import Iterator, Mapping

import numpy as np
import onnx
from google.protobuf.message import DecodeError
from onnx import ModelProto, NodeProto, ValueInfoProto

from nandnet.frontend.models.given_arrays import CLASS, Names, widths
from nandnet.frontend.models.onnx_operators import (
    OnnxInterpreter,
    attributes,
    check_stored,
    describe,
)
from nandnet.frontend.models.signals import Signal
from nandnet.frontend.models.tracing import Levels, Tracer, check_size
from nandnet.ir import Network, Port, distinct_names
from nandnet.support.errors import NandnetError, summarise
from nandnet.support.ordering import LoopError, in_order

_KEEP_THE_ORDER = ("Softmax", "LogSoftmax", "Sigmoid")


def parse(data: bytes) -> ModelProto:
    try:
        model = onnx.load_model_from_string(data)
    except DecodeError:
        model = ModelProto()
    if not model.graph.output or not model.opset_import:
        raise NandnetError("this file is cut off, damaged, or not an ONNX model")
    for tensor in model.graph.initializer:
        check_stored(tensor)
    return model


def to_network(
    model: ModelProto,
    *,
    name: str,
    levels: Levels | None,
    argmax: bool,
    inputs: Names | None = None,
    outputs: Names | None = None,
) -> Network:
    graph = model.graph
    check_size(sum(math.prod(tensor.dims) for tensor in graph.initializer))
    stored = {tensor.name for tensor in graph.initializer}
    shapes = {each.name: _shape(each) for each in graph.input if each.name not in stored}
    sizes = {tensor: math.prod(shape) for tensor, shape in shapes.items()}
    check_size(count := sum(sizes.values()))
    ports = widths(inputs or _ports(sizes, "x"), count, "input")
    tracer = Tracer([Port(*port) for port in ports.items()], levels)
    interpreter, bits, first = OnnxInterpreter(model, tracer), tracer.inputs(), 0
    for tensor, shape in shapes.items():
        interpreter.values[tensor] = bits.picked(first + np.arange(sizes[tensor]).reshape(shape))
        first += sizes[tensor]
    if any(node.op_type == "BatchNormalization" for node in graph.node):
        tracer.notes.append("batch normalisation is folded into the weights")
    wanted = [each.name for each in graph.output]
    if scores := _scores(model, argmax, tracer.notes):
        wanted = [scores]
    for node in needed_nodes(model, wanted):
        interpreter.run(node)
    results = {tensor: interpreter.signal(tensor) for tensor in wanted}
    result = Signal.joined(list(results.values()))
    if scores:
        result = tracer.class_number(result)
    names = CLASS if scores else _ports({tensor: s.size for tensor, s in results.items()}, "y")
    return tracer.network(name, result, widths(outputs or names, result.size, "output"))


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


def _shape(value: ValueInfoProto) -> tuple[int, ...]:
    """Of two or more axes, the first is the batch."""
    tensor = value.type.tensor_type
    shape = [axis.dim_value for axis in tensor.shape.dim]
    shape = [1, *shape[1:]] if len(shape) > 1 else shape
    if min(shape, default=0) < 1:
        raise NandnetError(
            f"the input `{value.name}` has no fixed size",
            hint="export the model with every axis fixed but the first, which is the batch",
        )
    if tensor.elem_type in (onnx.TensorProto.FLOAT16, onnx.TensorProto.BFLOAT16):
        raise NandnetError(f"the input `{value.name}` has half precision", hint="export in float32")
    return tuple(shape)


def _ports(sizes: Mapping[str, int], default: str) -> dict[str, int]:
    """A name that the exporter made up, such as `onnx::Gemm_0`, gives way to the default."""
    names = distinct_names([name if name.isidentifier() else default for name in sizes])
    return dict(zip(names, sizes.values(), strict=True))


def _scores(model: ModelProto, argmax: bool, notes: list[str]) -> str | None:
    """The tensor whose highest entry is the class, if the options or the model ask for a class."""
    makers = {node.output[0]: node for node in model.graph.node if node.output}
    tensor, *others = (each.name for each in model.graph.output)
    if others and argmax:
        raise NandnetError(f"--argmax takes one tensor of scores, and there are {1 + len(others)}")
    while not others and (node := makers.pop(tensor, None)) and node.input:
        options = attributes(node)
        is_by_row = options.get("axis", 0 if node.op_type == "ArgMax" else -1) in (1, -1)
        if node.op_type == "ArgMax" and is_by_row and not options.get("select_last_index"):
            argmax = True
        elif argmax and node.op_type in _KEEP_THE_ORDER and is_by_row:
            notes.append(f"the last {node.op_type} is left out, as it keeps the scores' order")
        elif node.op_type != "Identity":
            break
        tensor = node.input[0]
    return tensor if argmax else None
