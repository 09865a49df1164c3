"""What an ONNX node does to signals. A node that reads only constants is simply computed."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import ModelProto, NodeProto, TensorProto, helper, numpy_helper
from scipy.sparse import csr_array, eye_array, kron

from nandnet.frontend.models.originals import Unreadable
from nandnet.frontend.models.signals import Signal
from nandnet.frontend.models.thresholds import with_exact_ties
from nandnet.frontend.models.tracer import Tracer, check_size, two_valued
from nandnet.ir import RELU, SIGMOID
from nandnet.support.errors import NandnetError

Constant = NDArray[Any]
Tensor = Signal | Constant

_COMPARISONS = ("Greater", "GreaterOrEqual", "Less", "LessOrEqual")
MOVES = ("Concat", "Flatten", "Gather", "Reshape", "Slice", "Squeeze", "Transpose", "Unsqueeze")
_READ = (
    "nandnet reads dense feed-forward models: Gemm, MatMul, Add, BatchNormalization, Relu,"
    " Sigmoid, Tanh, Sign, a comparison with Where or Cast, and Flatten"
)


class _Unsupported(Exception):
    """Holds the way in which an operator is used here, if it can be read when used in others."""


def describe(node: NodeProto) -> str:
    return f"{node.op_type} in node `{node.name or ', '.join(node.output)}`"


def attributes(node: NodeProto) -> dict[str, Any]:
    return {each.name: helper.get_attribute_value(each) for each in node.attribute}


class OnnxInterpreter:
    def __init__(self, model: ModelProto, tracer: Tracer, batch: int | None) -> None:
        """Unless `batch` is None, every signal must keep it as its first axis."""
        self.values: dict[str, Tensor] = {}
        self.types: dict[str, np.dtype[Any]] = {}
        self._tracer, self._batch = tracer, batch
        self._stored = {tensor.name: tensor for tensor in model.graph.initializer}
        self._opsets = {each.domain: each.version for each in model.opset_import}

    def signal(self, name: str) -> Signal:
        if not isinstance(value := self._value(name), Signal):
            raise Unreadable(f"`{name}` does not depend on the inputs")
        return value

    def run(self, node: NodeProto) -> None:
        operands = [self._value(name) if name else None for name in node.input]
        try:
            with np.errstate(all="ignore"):
                self.values.update(zip(node.output, self._results(node, operands), strict=False))
        except _Unsupported as error:
            hint = "give --argmax for the class, which needs no Softmax" * (
                "Softmax" in node.op_type
            )
            message = " ".join([describe(node), "is not supported", *error.args])
            raise Unreadable(message, hint=hint or _READ) from None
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
        if not any(isinstance(each, Signal) for each in operands):
            return self._computed(node, operands)
        if kind == "Shape":
            return self._computed(node, [operands[0].places])
        if kind in MOVES:
            result = self._moved(node, operands)
        elif kind in OPERATORS:
            if kind not in ("BatchNormalization", "Gemm", "MatMul"):
                operands = [self._for_one_input(each) for each in operands]
            result = OPERATORS[kind](self._tracer, *operands, **options)
        else:
            raise _Unsupported
        if self._batch is not None and result.shape[:1] != (1,):
            raise _Unsupported("across the batch, which must stay the first axis")
        self.types[node.output[0]] = dtype = self._result_type(node)
        if not (kind in MOVES or _holds(dtype, result, self._tracer)):
            raise _Unsupported(f"where it rounds or wraps values to {dtype}")
        return [result]

    def _result_type(self, node: NodeProto) -> np.dtype[Any]:
        if node.op_type == "Cast":
            return helper.tensor_dtype_to_np_dtype(attributes(node)["to"])
        if node.op_type in _COMPARISONS:
            return np.dtype(np.bool_)
        value = self.values[name := node.input[node.op_type == "Where"]]
        return self.types[name] if isinstance(value, Signal) else value.dtype

    def _for_one_input(self, operand: Tensor | None) -> Tensor | None:
        """With a fixed batch, `ones_like(x)` is exported as a row for each input."""
        if isinstance(operand, np.ndarray) and operand.ndim > 1 and len(operand) == self._batch:
            return operand[:1] if (operand == operand[:1]).all() else operand
        return operand

    def _moved(self, node: NodeProto, operands: list[Any]) -> Signal:
        """The node is run on the places of the entries, to see where each goes."""
        count = len(operands) if node.op_type == "Concat" else 1
        signals, rest = operands[:count], _constants(*operands[count:])
        if not all(isinstance(each, Signal) for each in signals):
            raise _Unsupported("with a constant among its data")
        if node.op_type == "Reshape" and self._batch and rest[0][0] == self._batch:
            rest[0] = np.array([1, *rest[0][1:]])
        starts = np.cumsum([0, *(each.size for each in signals)])
        places = [start + each.places for start, each in zip(starts, signals, strict=False)]
        return Signal.joined(signals).picked(self._computed(node, places + rest)[0])

    def _computed(self, node: NodeProto, operands: list[Any]) -> list[Constant]:
        from onnx.reference import ReferenceEvaluator

        names = [f"x{k}" if name else "" for k, name in enumerate(node.input)]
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


def _matmul(tracer: Tracer, a: Any, b: Any) -> Any:
    if not isinstance(a, Signal):
        if max(a.ndim, len(b.shape)) > 2:
            raise _Unsupported("with a stack of matrices")
        return _transposed(_matmul(tracer, _transposed(b), a.T))
    (weights,) = _constants(b)
    if weights.ndim > 2:
        raise _Unsupported("with a stack of matrices")
    if len(weights) != a.shape[-1]:
        raise ValueError
    matrix = csr_array(np.atleast_2d(weights.T).astype(np.float64))
    if (rows := math.prod(a.shape[:-1])) > 1:
        check_size(rows * matrix.nnz)
        matrix = csr_array(kron(eye_array(rows), matrix))
    sums = tracer.dense(replace(a, shape=(a.size,)), matrix)
    return replace(sums, shape=a.shape[:-1] + weights.shape[1:])


def _transposed(x: Any) -> Any:
    return x.picked(x.places.T) if isinstance(x, Signal) else x.T


def _gemm(tracer: Tracer, a: Any, b: Any, c: Tensor | None = None, **options: Any) -> Any:
    a, b = (_transposed(x) if options.get(f"trans{k}") else x for k, x in (("A", a), ("B", b)))
    reads_inputs = isinstance(a, Signal) or isinstance(b, Signal)
    sums: Any = _matmul(tracer, a, b) if reads_inputs else a @ b
    sums = sums if options.get("alpha", 1) == 1 else _scaled(sums, options["alpha"])
    return sums if c is None else _add(tracer, sums, _scaled(c, options.get("beta", 1)))


def _sum(_: Tracer, x: Signal, axes: Any = None, keepdims: int = 1, **options: Any) -> Signal:
    chosen = [] if axes is None else np.ravel(*_constants(axes)).tolist()
    chosen = chosen or ([] if options.get("noop_with_empty_axes") else range(len(x.shape)))
    shape = x.places.sum(tuple(chosen), keepdims=bool(keepdims)).shape
    return replace(x.summed(chosen), shape=shape)


def _scaled(tensor: Tensor, factor: float) -> Tensor:
    return tensor.scaled(factor) if isinstance(tensor, Signal) else tensor * np.float64(factor)


def _add(_: Tracer, a: Any, b: Any) -> Any:
    signal, other = (a, b) if isinstance(a, Signal) else (b, a)
    return signal.plus(other) if isinstance(other, Signal) else signal.shifted(other)


def _subtract(tracer: Tracer, a: Tensor, b: Tensor) -> Any:
    return _add(tracer, a, _scaled(b, -1))


def _multiply(_: Tracer, a: Any, b: Any) -> Any:
    return a.scaled(*_constants(b)) if isinstance(a, Signal) else b.scaled(a)


def _normalise(tracer: Tracer, x: Signal, *statistics: Tensor, **options: Any) -> Signal:
    by_channel = (-1, *[1] * (len(x.shape) - 2))
    scale, shift, mean, variance = (
        each.astype(np.float64).reshape(by_channel) for each in _constants(*statistics)
    )
    deviation = np.sqrt(variance + options.get("epsilon", 1e-5))
    return x.shifted(-mean).scaled(scale / deviation).shifted(shift)


def _greater(tracer: Tracer, a: Any, b: Any, *, or_equal: bool = False) -> Signal:
    constants = [x * sign for x, sign in ((a, -1.0), (b, 1.0)) if not isinstance(x, Signal)]
    level = np.asarray(constants[0] if constants else 0.0)
    return tracer.step(_with_ties(tracer, _subtract(tracer, a, b), level), or_equal=or_equal)


def _with_ties(tracer: Tracer, sums: Signal, level: Constant) -> Signal:
    if not (sums.error.any() and tracer.reads_bits(sums)):
        return sums
    levels = np.broadcast_to(level, sums.shape).ravel()
    weights, offsets = with_exact_ties(sums.weights, sums.offsets, levels)
    return replace(sums, weights=weights, offsets=offsets)


OPERATORS: dict[str, Callable[..., Signal]] = {
    "Identity": lambda _, x: x,
    "Dropout": lambda _, x, *_rest, **_options: x,
    "Cast": lambda _, x, **_options: x,
    "MatMul": _matmul,
    "Gemm": _gemm,
    "ReduceSum": _sum,
    "Add": _add,
    "Sub": _subtract,
    "Mul": _multiply,
    "Div": lambda _, a, b: a.scaled(np.float64(1) / _constants(b)[0]),
    "Neg": lambda _, x: x.scaled(-1),
    "BatchNormalization": _normalise,
    "Relu": lambda tracer, x: tracer.activated(x, RELU),
    "Sigmoid": lambda tracer, x: tracer.activated(x, SIGMOID),
    "Tanh": lambda tracer, x: tracer.activated(x.scaled(2), SIGMOID).scaled(2).shifted(-1),
    "Sign": lambda tracer, x: tracer.sign(_with_ties(tracer, x, np.zeros(()))),
    "Greater": _greater,
    "GreaterOrEqual": partial(_greater, or_equal=True),
    "Less": lambda tracer, a, b: _greater(tracer, b, a),
    "LessOrEqual": lambda tracer, a, b: _greater(tracer, b, a, or_equal=True),
    "Not": lambda _, x: two_valued(x, 1, 0),
    "Where": lambda _, test, if_true, if_false: two_valued(test, *_constants(if_false, if_true)),
}
