"""What an ONNX node does to signals. A node that reads only constants is simply computed."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import ModelProto, NodeProto, TensorProto, helper, numpy_helper
from scipy.sparse import csr_array, eye_array, kron

from nandnet.frontend.models.gates import GateLayers
from nandnet.frontend.models.originals import REAL_OUTPUTS
from nandnet.frontend.models.signals import Signal, along
from nandnet.frontend.models.thresholds import with_exact_ties
from nandnet.frontend.models.tracer import Tracer, Unreadable, check_size
from nandnet.frontend.models.windows import OVERHANG, PADDING, windows
from nandnet.ir import RELU, SIGMOID
from nandnet.support.errors import NandnetError

Constant = NDArray[Any]
Tensor = Signal | Constant

_COMPARISONS = ("Greater", "GreaterOrEqual", "Less", "LessOrEqual")
MOVES = (
    *("Concat", "Expand", "Flatten", "Gather", "GatherElements", "GatherND", "Pad", "Reshape"),
    *("Slice", "Split", "Squeeze", "Tile", "Transpose", "Unsqueeze"),
)
_POLYNOMIAL = ("Add", "Sub", "Mul", "Neg", "Einsum")
"""A gate may be half written after any of these."""
_WEIGHTED = ("BatchNormalization", "Conv", "Gemm", "MatMul", "Gather")
_READ = (
    "nandnet reads the weights of dense, convolutional and logic-gate models, with pooling, batch"
    " normalisation, embeddings, ReLUs, clipping, sigmoids, tanh, signs and comparisons"
)


class _Unsupported(Exception):
    """Holds the way in which an operator is used here, if it can be read when used in others."""


def describe(node: NodeProto) -> str:
    return f"{node.op_type} in node `{node.name or ', '.join(node.output)}`"


def attributes(node: NodeProto) -> dict[str, Any]:
    return {each.name: helper.get_attribute_value(each) for each in node.attribute}


class OnnxInterpreter:
    def __init__(self, model: ModelProto, tracer: Tracer, batch: int | None) -> None:
        """Unless `batch` is None, the outputs must have it as their first axis."""
        self.values: dict[str, Tensor] = {}
        self.types: dict[str, np.dtype[Any]] = {}
        self.tracer, self.gates, self._batch = tracer, GateLayers(tracer), batch
        self._makers = {tensor: node for node in model.graph.node for tensor in node.output}
        self._stored = {tensor.name: tensor for tensor in model.graph.initializer}
        self._opsets = {each.domain: each.version for each in model.opset_import}

    def signal(self, name: str) -> Signal:
        if not isinstance(value := self._value(name), Signal):
            raise Unreadable(f"`{name}` does not depend on the inputs")
        return value

    def output(self, name: str) -> Signal:
        signal = self.gates.recognised(self.signal(name))
        if self._batch is not None and signal.shape[:1] != (1,) and signal.size > 1:
            raise Unreadable(f"`{name}` lies across the batch, which must stay the first axis")
        return signal

    def run(self, node: NodeProto) -> None:
        if node.output and node.output[0] in self.values:
            return
        operands = [self._value(name) if name else None for name in node.input]
        try:
            with np.errstate(all="ignore"):
                self.values.update(zip(node.output, self._results(node, operands), strict=False))
        except _Unsupported as error:
            is_last = not any(set(node.output) & set(each.input) for each in self._makers.values())
            hint = REAL_OUTPUTS if is_last and "Softmax" in node.op_type else _READ
            message = " ".join([describe(node), "is not supported", *error.args])
            raise Unreadable(message, hint=hint) from None
        except NandnetError:
            raise
        except (AttributeError, LookupError, RuntimeError, TypeError, ValueError):
            shapes = " and ".join(str(each.shape) for each in operands if each is not None)
            raise Unreadable(f"{describe(node)} cannot take the shapes {shapes}") from None

    def _value(self, name: str) -> Tensor:
        if name not in self.values:
            if name not in self._stored:
                raise Unreadable(f"the tensor `{name}` is read, but nothing gives it a value")
            self.values[name] = _array(self._stored[name], name)
        return self.values[name]

    def _results(self, node: NodeProto, operands: list[Any]) -> Sequence[Tensor]:
        kind, options = node.op_type, attributes(node)
        has_graph = any(each.type == each.GRAPH for each in node.attribute)
        if node.domain not in ("", "ai.onnx") or has_graph:
            raise _Unsupported
        if kind == "Constant" and "value" in options:
            return [_array(options["value"], node.output[0])]
        if kind == "CastLike" and isinstance(operands[1], Signal):  # Only its type is read.
            operands[1] = np.zeros((), self.types[node.input[1]])
        if not any(isinstance(each, Signal) for each in operands):
            return self._computed(node, operands)
        if kind == "Shape":
            return self._computed(node, [operands[0].places])
        if kind not in _POLYNOMIAL:
            operands = [self.gates.recognised(x) if isinstance(x, Signal) else x for x in operands]
        dtype = self._result_type(node)
        self.types |= dict.fromkeys(node.output, dtype)
        if kind in MOVES and not (kind == "Gather" and isinstance(operands[1], Signal)):
            return self._moved(node, operands)
        if kind not in OPERATORS or (kind == "MaxPool" and any(node.output[1:])):
            raise _Unsupported
        if kind not in _WEIGHTED:
            operands = [self._for_one_input(each) for each in operands]
        result = self._straight_through(node) or OPERATORS[kind](self, *operands, **options)
        if (self._batch or 0) > 1 and kind.startswith("Reduce") and result.shape[:1] != (1,):
            raise _Unsupported("across the batch, which must stay the first axis")
        if not _holds(dtype, result, self.tracer):
            raise _Unsupported(f"where it rounds or wraps values to {dtype}")
        return [result]

    def _straight_through(self, node: NodeProto) -> Signal | None:
        """x + (sign(x) - x), which binarised networks train with, is sign(x) in float32 too.

        The difference is exact if |x| >= 1/2, and else the sum rounds back. x may be clipped.
        """
        names = [*map(self._source, node.input)] if node.op_type == "Add" else []
        for x, difference in zip(names, names[::-1], strict=True):
            sign, *taken = self._operands(difference, "Sub") or [""]
            clipped = self._operands(x, "Clip")[:1]
            if taken == [x] and self._operands(sign, "Sign") in ([x], clipped or [x]):
                inner, reach = self.signal(x).extreme, self.signal(x).reach
                keeps_sign = not inner or ((inner.low <= 0) & (inner.high >= 0)).all()
                return self.signal(sign) if keeps_sign and reach.max() < 2**24 else None
        return None

    def _operands(self, name: str, kind: str) -> list[str]:
        """What the tensor was made from, if that was by this operator."""
        node = self._makers.get(self._source(name))
        return [*map(self._source, node.input)] if node and node.op_type == kind else []

    def _source(self, name: str) -> str:
        while (node := self._makers.get(name)) and node.op_type == "Identity":
            name = node.input[0]
        return name

    def _result_type(self, node: NodeProto) -> np.dtype[Any]:
        if node.op_type == "Cast":
            return helper.tensor_dtype_to_np_dtype(attributes(node)["to"])
        if node.op_type in _COMPARISONS:
            return np.dtype(np.bool_)
        value = self.values[name := node.input[node.op_type in ("Where", "CastLike")]]
        return self.types[name] if isinstance(value, Signal) else value.dtype

    def _for_one_input(self, operand: Any) -> Any:
        """With a fixed batch, `ones_like(x)` is exported as a row for each input."""
        if isinstance(operand, np.ndarray) and operand.ndim > 1 and len(operand) == self._batch:
            return operand[:1] if (operand == operand[:1]).all() else operand
        return operand

    def _moved(self, node: NodeProto, operands: list[Any]) -> list[Signal]:
        """The node is run on the places of the entries, to see where each goes."""
        count = len(operands) if node.op_type == "Concat" else 1
        data, rest = map(self._for_one_input, operands[:count]), _constants(*operands[count:])
        signals = [x if isinstance(x, Signal) else Signal.of_constant(x) for x in data]
        if node.op_type in ("Reshape", "Expand") and (batch := self._batch) and rest[0].size:
            rows, *others = rest[0]
            rest[0] = np.array([rows if rows % batch else rows // batch, *others])
        starts = np.cumsum([0, *(each.size for each in signals)])
        places = [start + each.places for start, each in zip(starts, signals, strict=False)]
        if node.op_type == "Pad":  # The padding is one more entry.
            if not rest:
                raise _Unsupported("before opset 11")
            signals.append(Signal.of_constant(0 if len(rest) < 2 or rest[1] is None else rest[1]))
            rest[1:2] = [np.array(starts[-1])]
        return [*map(Signal.joined(signals).picked, self._computed(node, places + rest))]

    def _computed(self, node: NodeProto, operands: list[Any]) -> list[Constant]:
        from onnx.reference import ReferenceEvaluator

        names = ["" if each is None else f"x{k}" for k, each in enumerate(operands)]
        alone = helper.make_node(node.op_type, names, [f"y{k}" for k in range(len(node.output))])
        alone.attribute.extend(node.attribute)
        inputs, outputs = (
            [helper.make_empty_tensor_value_info(name) for name in each if name]
            for each in (names, alone.output)
        )
        graph = helper.make_graph([alone], "node", inputs, outputs)
        evaluator = ReferenceEvaluator(graph, opsets=self._opsets)
        return [*map(np.asarray, evaluator.run(None, dict(zip(names, operands, strict=True))))]


def _holds(dtype: np.dtype[Any], x: Signal, tracer: Tracer) -> bool:
    """Whether a tensor of this type behaves as the real numbers that a signal stands for."""
    if dtype in (np.float32, np.float64):
        return True
    # Any other type holds 0 and 1.
    lowest, highest = (np.iinfo(dtype).min, np.iinfo(dtype).max) if dtype.kind in "iu" else (0, 1)
    low, high = x.range_on_bits() if tracer.reads_bits(x) else (-x.reach, x.reach)
    return bool((x.is_whole & (low >= lowest) & (high <= highest)).all())


def _array(tensor: TensorProto, name: str) -> Constant:
    try:
        values = numpy_helper.to_array(tensor)
    except (KeyError, TypeError, ValueError):
        raise NandnetError(f"the data of `{name}` does not fill its shape") from None
    if values.dtype.kind == "f" and not np.isfinite(values).all():
        raise Unreadable(f"the tensor `{name}` holds a NaN or an infinity")
    return values


def _constants(*operands: Tensor | None) -> list[Any]:
    if any(isinstance(each, Signal) for each in operands):
        raise _Unsupported("with a value that depends on the inputs where a constant should be")
    return list(operands)


def _matmul(reader: OnnxInterpreter, a: Any, b: Any) -> Any:
    if not isinstance(a, Signal):
        if max(a.ndim, len(b.shape)) > 2:
            raise _Unsupported("with a stack of matrices")
        return _transposed(_matmul(reader, _transposed(b), a.T))
    (weights,) = _constants(b)
    if weights.ndim > 2:
        raise _Unsupported("with a stack of matrices")
    if len(weights) != a.shape[-1]:
        raise ValueError
    matrix = csr_array(np.atleast_2d(weights.T).astype(np.float64))
    if (rows := math.prod(a.shape[:-1])) > 1:
        check_size(rows * matrix.nnz)
        matrix = csr_array(kron(eye_array(rows), matrix))
    sums = reader.tracer.dense(replace(a, shape=(a.size,)), matrix)
    return replace(sums, shape=a.shape[:-1] + weights.shape[1:])


def _transposed(x: Any) -> Any:
    return x.picked(x.places.T) if isinstance(x, Signal) else x.T


def _gemm(reader: OnnxInterpreter, a: Any, b: Any, c: Tensor | None = None, **options: Any) -> Any:
    a, b = (_transposed(x) if options.get(f"trans{k}") else x for k, x in (("A", a), ("B", b)))
    reads_inputs = isinstance(a, Signal) or isinstance(b, Signal)
    sums: Any = _matmul(reader, a, b) if reads_inputs else a @ b
    sums = sums if options.get("alpha", 1) == 1 else _scaled(sums, options["alpha"])
    return sums if c is None else _add(reader, sums, _scaled(c, options.get("beta", 1)))


def _einsum(reader: OnnxInterpreter, *operands: Any, equation: bytes) -> Any:
    """Each operand gets an axis for every letter. Their product is added up along some."""
    given, arrow, kept = equation.decode().replace(" ", "").partition("->")
    words, letters = given.split(","), sorted({*given} - {","})
    if not arrow or "." in letters or any(len({*word}) < len(word) for word in words):
        raise _Unsupported("with this equation")
    letters = [*kept, *(each for each in letters if each not in kept)]
    aligned: list[Any] = []
    for word, x in zip(words, operands, strict=True):
        order = np.argsort([letters.index(each) for each in word])
        new_axes = tuple(k for k, each in enumerate(letters) if each not in word)
        moved = np.expand_dims(
            (x.places if isinstance(x, Signal) else x).transpose(order), new_axes
        )
        aligned.append(x.picked(moved) if isinstance(x, Signal) else moved)
    product, *others = sorted(aligned, key=lambda x: not isinstance(x, Signal))
    terms = math.prod(np.broadcast_shapes(*(each.shape for each in aligned)))
    check_size(terms * int(product.fan_in.max()))
    for other in others:
        product = _multiply(reader, product, other)
    added = range(len(kept), len(letters))
    return product.summed(added) if added else product


def _convolve(reader: OnnxInterpreter, x: Signal, *constants: Tensor, **options: Any) -> Signal:
    kernels, biases, *_ = *_constants(*constants), None
    reader.tracer.check_levels(x)
    read = windows(x.places, kernels.shape[2:], options)
    batch, _, *positions, _ = read.shape
    groups, size = options.get("group", 1), kernels[0].size
    check_size(batch * math.prod(positions) * kernels.size)
    # (batch, groups, kernels of a group, positions, weights of a kernel)
    read = read.reshape(batch, groups, kernels.shape[1], math.prod(positions), -1).swapaxes(2, 3)
    read = read.reshape(batch, groups, 1, -1, size)
    sums = x.sums_at(read, kernels.reshape(groups, -1, 1, size))
    sums = replace(sums, shape=(batch, len(kernels), *positions))
    return sums if biases is None else sums.shifted(biases.reshape(-1, *[1] * len(positions)))


def _max_pool(reader: OnnxInterpreter, x: Signal, kernel_shape: Any, **options: Any) -> Signal:
    """An entry of the window stands in for its padding."""
    read = windows(x.places, kernel_shape, options)
    if ((last := read.max(axis=-1, keepdims=True)) < 0).any():
        raise _Unsupported("with a window that holds only padding")
    return reader.tracer.highest(x, np.where(read < 0, last, read))


def _average_pool(_: OnnxInterpreter, x: Signal, kernel_shape: Any, **options: Any) -> Signal:
    read = windows(x.places, kernel_shape, options)
    if (with_padding := options.get("count_include_pad")) and (read == OVERHANG).any():
        raise _Unsupported("with both ceil_mode and count_include_pad, on which runtimes differ")
    counts = (read >= (PADDING if with_padding else 0)).sum(axis=-1)
    return x.sums_at(read).scaled(1 / counts)


def _total(_: OnnxInterpreter, x: Signal, places: Any) -> Signal:
    return x.sums_at(places)


def _mean(_: OnnxInterpreter, x: Signal, places: Any) -> Signal:
    return x.sums_at(places).scaled(1 / places.shape[-1])


def _highest(reader: OnnxInterpreter, x: Signal, places: Any) -> Signal:
    return reader.tracer.highest(x, places)


def _reduce(
    combine: Callable[..., Signal],
    reader: OnnxInterpreter,
    x: Signal,
    axes: Any = None,
    keepdims: int = 1,
    noop_with_empty_axes: int = 0,
) -> Signal:
    chosen = [] if axes is None else np.ravel(*_constants(axes)).tolist()
    chosen = chosen or ([] if noop_with_empty_axes else range(len(x.shape)))
    shape = x.places.sum(tuple(chosen), keepdims=bool(keepdims)).shape
    return replace(combine(reader, x, along(x.places, chosen)), shape=shape)


def _global_pool(combine: Callable[..., Signal], reader: OnnxInterpreter, x: Signal) -> Signal:
    return _reduce(combine, reader, x, range(2, len(x.shape)))


def _embed(reader: OnnxInterpreter, table: Tensor, index: Signal, axis: int = 0) -> Signal:
    (rows,), tracer = _constants(table), reader.tracer
    if not tracer.reads_bits(index) or index.range_on_bits()[0].min() < 0:
        raise _Unsupported("with an index that may be negative")
    values, axis = tracer.looked_up(np.moveaxis(rows, axis, 0), index), axis % rows.ndim
    own = range(len(index.shape))
    return values.picked(np.moveaxis(values.places, own, [axis + k for k in own]))


def _clip(reader: OnnxInterpreter, x: Signal, *bounds: Tensor | None, **options: Any) -> Signal:
    low, high, *_ = *_constants(*bounds), None, None
    low = options.get("min", -np.inf) if low is None else low.item()
    return reader.tracer.clipped(
        x, low, options.get("max", np.inf) if high is None else high.item()
    )


def _leaky(reader: OnnxInterpreter, x: Signal, slope: Any = None, alpha: float = 0.01) -> Signal:
    """slope · x + (1 - slope) · relu(x), which is rounded only as a product is."""
    slopes = np.float64(alpha) * 1 if slope is None else _constants(slope)[0].astype(np.float64)
    values = x.scaled(slopes).plus(reader.tracer.activated(x, RELU).scaled(1 - slopes))
    bounds = x.scaled(np.where(abs(slopes) > 1, slopes, 1 + 2.0**-40))
    return replace(bounds, weights=values.weights, offsets=values.offsets, extreme=None)


def _scaled(tensor: Tensor, factor: float) -> Tensor:
    return tensor.scaled(factor) if isinstance(tensor, Signal) else tensor * np.float64(factor)


def _add(_: OnnxInterpreter, a: Any, b: Any) -> Any:
    signal, other = (a, b) if isinstance(a, Signal) else (b, a)
    return signal.plus(other) if isinstance(other, Signal) else signal.shifted(other)


def _subtract(reader: OnnxInterpreter, a: Tensor, b: Tensor) -> Any:
    return _add(reader, a, _scaled(b, -1))


def _multiply(reader: OnnxInterpreter, a: Any, b: Any) -> Any:
    signal, other = (a, b) if isinstance(a, Signal) else (b, a)
    if not isinstance(other, Signal):
        return signal.scaled(other)
    if (product := reader.gates.product(signal, other)) is None:
        raise _Unsupported("with a value that is no bit on each side")
    return product


def _choose(reader: OnnxInterpreter, test: Any, if_true: Any, if_false: Any) -> Any:
    if isinstance(test, Signal) and not any(isinstance(x, Signal) for x in (if_true, if_false)):
        return test.two_valued(if_false, if_true)
    fails = test.two_valued(1, 0) if isinstance(test, Signal) else 1.0 - test
    pairs = [(test, if_true), (fails, if_false)]
    terms = [_multiply(reader, a, b) if Signal in (type(a), type(b)) else a * b for a, b in pairs]
    return _add(reader, *terms)


def _gate(either: int, both: int, reader: OnnxInterpreter, a: Any, b: Any) -> Any:
    """either · (a + b) + both · ab"""
    product = _multiply(reader, a, b).scaled(both)
    return reader.gates.recognised(product.plus(_add(reader, a, b).scaled(either)))


def _normalise(reader: OnnxInterpreter, x: Signal, *statistics: Tensor, **options: Any) -> Signal:
    by_channel = (-1, *[1] * (len(x.shape) - 2))
    scale, shift, mean, variance = (
        each.astype(np.float64).reshape(by_channel) for each in _constants(*statistics)
    )
    deviation = np.sqrt(variance + options.get("epsilon", 1e-5))
    factors = scale / deviation
    return x.scaled(factors).shifted(-mean * factors).shifted(shift)


def greater(reader: OnnxInterpreter, a: Any, b: Any, *, or_equal: bool = False) -> Signal:
    constants = [x * sign for x, sign in ((a, -1.0), (b, 1.0)) if not isinstance(x, Signal)]
    level = np.asarray(constants[0] if constants else 0.0)
    return reader.tracer.step(_with_ties(reader, _subtract(reader, a, b), level), or_equal=or_equal)


def _with_ties(reader: OnnxInterpreter, sums: Signal, level: Constant) -> Signal:
    levels = np.broadcast_to(level, sums.shape).ravel()
    if extreme := sums.extreme:
        terms = _with_ties(reader, extreme.terms, levels[:, None])
        return replace(sums, extreme=replace(extreme, terms=terms))
    if not (sums.worst_error.any() and reader.tracer.reads_bits(sums)):
        return sums
    weights, offsets = with_exact_ties(sums.weights, sums.offsets, levels)
    return replace(sums, weights=weights, offsets=offsets)


OPERATORS: dict[str, Callable[..., Signal]] = {
    "Identity": lambda _, x: x,
    "Dropout": lambda _, x, *_rest, **_options: x,
    "Cast": lambda _, x, **_options: x,
    "CastLike": lambda _, x, _like, **_options: x,
    "MatMul": _matmul,
    "Gemm": _gemm,
    "Einsum": _einsum,
    "Conv": _convolve,
    "Gather": _embed,
    "MaxPool": _max_pool,
    "AveragePool": _average_pool,
    "GlobalMaxPool": partial(_global_pool, _highest),
    "GlobalAveragePool": partial(_global_pool, _mean),
    "ReduceSum": partial(_reduce, _total),
    "ReduceMean": partial(_reduce, _mean),
    "ReduceMax": partial(_reduce, _highest),
    "Add": _add,
    "Sub": _subtract,
    "Mul": _multiply,
    "Div": lambda _, a, b: a.scaled(np.float64(1) / _constants(b)[0]),
    "Neg": lambda _, x: x.scaled(-1),
    "BatchNormalization": _normalise,
    "Relu": lambda reader, x: reader.tracer.activated(x, RELU),
    "LeakyRelu": _leaky,
    "PRelu": _leaky,
    "Clip": _clip,
    "Sigmoid": lambda reader, x: reader.tracer.activated(x, SIGMOID),
    "Tanh": lambda reader, x: reader.tracer.activated(x.scaled(2), SIGMOID).scaled(2).shifted(-1),
    "Sign": lambda reader, x: reader.tracer.sign(_with_ties(reader, x, np.zeros(()))),
    "Greater": greater,
    "GreaterOrEqual": partial(greater, or_equal=True),
    "Less": lambda reader, a, b: greater(reader, b, a),
    "LessOrEqual": lambda reader, a, b: greater(reader, b, a, or_equal=True),
    "Not": lambda _, x: x.two_valued(1, 0),
    "And": partial(_gate, 0, 1),
    "Or": partial(_gate, 1, -1),
    "Xor": partial(_gate, 1, -2),
    "Where": _choose,
}
