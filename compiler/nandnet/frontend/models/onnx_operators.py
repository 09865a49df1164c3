"""What an ONNX node does to signals. A node that reads only constants is simply computed."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import ModelProto, NodeProto, TensorProto, helper, numpy_helper
from scipy.sparse import csr_array

from nandnet.frontend.models.signals import Signal
from nandnet.frontend.models.tracing import Tracer, two_valued
from nandnet.ir import RELU, SIGMOID
from nandnet.support.errors import NandnetError

Constant = NDArray[Any]
Tensor = Signal | Constant

_MOVES = ("Concat", "Flatten", "Gather", "Reshape", "Slice", "Squeeze", "Transpose", "Unsqueeze")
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


def check_stored(tensor: TensorProto) -> None:
    if tensor.data_location == TensorProto.EXTERNAL:
        raise NandnetError(
            f"the tensor `{tensor.name}` is external data, in another file, which is not read",
            hint="export with `external_data=False`, or make one file of the two:"
            " `onnx.save(onnx.load(path), new_path)`",
        )


class OnnxInterpreter:
    def __init__(self, model: ModelProto, tracer: Tracer, *, is_own: bool = False) -> None:
        """Only nandnet's own exports may put the batch on another axis than the first."""
        self.values: dict[str, Tensor] = {}
        self._tracer, self._is_own = tracer, is_own
        self._stored = {tensor.name: tensor for tensor in model.graph.initializer}
        self._opsets = {each.domain: each.version for each in model.opset_import}
        axes = [each.type.tensor_type.shape.dim for each in model.graph.input[:1]]
        self._batch = axes[0][0].dim_value if axes and len(axes[0]) > 1 else None
        """The size that it was exported with, or 0 if any will do. None if there is no batch."""

    def signal(self, name: str) -> Signal:
        if not isinstance(value := self._value(name), Signal):
            raise NandnetError(f"`{name}` does not depend on the inputs")
        return value

    def run(self, node: NodeProto) -> None:
        operands = [self._value(name) if name else None for name in node.input]
        try:
            with np.errstate(all="ignore"):
                self.values[node.output[0]] = self._result(node, operands)
        except _Unsupported as error:
            hint = "give --argmax for the class, which needs no Softmax" * (
                "Softmax" in node.op_type
            )
            message = " ".join([describe(node), "is not supported", *error.args])
            raise NandnetError(message, hint=hint or _READ) from None
        except NandnetError:
            raise
        except (LookupError, RuntimeError, TypeError, ValueError):
            shapes = " and ".join(str(each.shape) for each in operands if each is not None)
            raise NandnetError(f"{describe(node)} cannot take the shapes {shapes}") from None

    def _value(self, name: str) -> Tensor:
        if name not in self.values:
            if name not in self._stored:
                raise NandnetError(f"the tensor `{name}` is read, but nothing gives it a value")
            self.values[name] = _array(self._stored[name], name)
        return self.values[name]

    def _result(self, node: NodeProto, operands: list[Any]) -> Tensor:
        kind, options = node.op_type, attributes(node)
        has_graph = any(each.type == each.GRAPH for each in node.attribute)
        if node.domain not in ("", "ai.onnx") or has_graph or kind.startswith("Random"):
            raise _Unsupported
        if kind == "Constant" and "value" in options:
            return _array(options["value"], node.output[0])
        if not any(isinstance(each, Signal) for each in operands):
            return self._computed(node, operands)
        if kind == "Shape":
            return self._computed(node, [operands[0].places])
        if kind in _MOVES:
            result = self._moved(node, operands)
        elif kind == "ReduceSum" and self._is_own:
            result = operands[0].summed()
        elif kind == "MatMul" and self._is_own and isinstance(operands[1], Signal):
            result = operands[1].times(csr_array(operands[0] * 1.0), (len(operands[0]), 1))
        elif kind in _OPERATORS:
            if kind not in ("BatchNormalization", "Gemm", "MatMul"):
                operands = [self._for_one_input(each) for each in operands]
            result = _OPERATORS[kind](self._tracer, *operands, **options)
        else:
            raise _Unsupported
        if self._batch is not None and not self._is_own and result.shape[:1] != (1,):
            raise _Unsupported("across the batch, which must stay the first axis")
        return result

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
        return Signal.joined(signals).picked(self._computed(node, places + rest))

    def _computed(self, node: NodeProto, operands: list[Any]) -> Constant:
        from onnx.reference import ReferenceEvaluator

        names = [f"x{k}" if name else "" for k, name in enumerate(node.input)]
        alone = helper.make_node(node.op_type, names, ["y"])
        alone.attribute.extend(node.attribute)
        tensors = [helper.make_empty_tensor_value_info(name) for name in [*names, "y"] if name]
        graph = helper.make_graph([alone], "node", tensors[:-1], tensors[-1:])
        evaluator = ReferenceEvaluator(graph, opsets=self._opsets)
        (result,) = evaluator.run(None, dict(zip(names, operands, strict=True)))
        return np.asarray(result)


def _array(tensor: TensorProto, name: str) -> Constant:
    check_stored(tensor)
    try:
        values = numpy_helper.to_array(tensor)
    except (KeyError, TypeError, ValueError):
        raise NandnetError(f"the data of `{name}` does not fill its shape") from None
    if values.dtype.kind == "f" and not np.isfinite(values).all():
        raise NandnetError(f"the tensor `{name}` holds a NaN or an infinity")
    return values


def _constants(*operands: Tensor | None) -> list[Any]:
    if any(isinstance(each, Signal) for each in operands):
        raise _Unsupported("with a value that depends on the inputs where a constant should be")
    return list(operands)


def _matmul(tracer: Tracer, a: Signal, b: Constant) -> Signal:
    (weights,) = _constants(b)
    if a.size != a.shape[-1]:
        raise _Unsupported("on several rows of one input: flatten it first")
    if weights.ndim == 1:
        return replace(tracer.dense(a, weights[None]), shape=a.shape[:-1])
    return tracer.dense(a, weights.T)


def _gemm(
    tracer: Tracer, a: Signal, b: Constant, c: Tensor | None = None, **options: Any
) -> Signal:
    if options.get("transA"):
        raise _Unsupported("with transA")
    (weights,) = _constants(b)
    sums = _matmul(tracer, a, weights.T if options.get("transB") else weights)
    sums = sums if options.get("alpha", 1) == 1 else sums.scaled(options["alpha"])
    return sums if c is None else _add(tracer, sums, _scaled(c, options.get("beta", 1)))


def _scaled(tensor: Tensor, factor: float) -> Tensor:
    return tensor.scaled(factor) if isinstance(tensor, Signal) else tensor * np.float64(factor)


def _add(_: Tracer, a: Any, b: Any) -> Signal:
    signal, other = (a, b) if isinstance(a, Signal) else (b, a)
    total: Signal = signal.plus(other) if isinstance(other, Signal) else signal.shifted(other)
    return total


def _subtract(tracer: Tracer, a: Tensor, b: Tensor) -> Signal:
    return _add(tracer, a, _scaled(b, -1))


def _multiply(_: Tracer, a: Any, b: Any) -> Signal:
    signal, other = (a, b) if isinstance(a, Signal) else (b, a)
    product: Signal = signal.scaled(*_constants(other))
    return product


def _normalise(tracer: Tracer, x: Signal, *statistics: Tensor, **options: Any) -> Signal:
    if options.get("training_mode"):
        raise _Unsupported("in training mode: call `eval()` before you export")
    by_channel = (-1, *[1] * (len(x.shape) - 2))
    scale, shift, mean, variance = (
        each.astype(np.float64).reshape(by_channel) for each in _constants(*statistics)
    )
    deviation = np.sqrt(variance + options.get("epsilon", 1e-5))
    return x.shifted(-mean).scaled(scale / deviation).shifted(shift)


def _greater(tracer: Tracer, a: Tensor, b: Tensor, *, or_equal: bool = False) -> Signal:
    return tracer.step(_subtract(tracer, a, b), or_equal=or_equal)


def _where(_: Tracer, condition: Signal, if_true: Tensor, if_false: Tensor) -> Signal:
    return two_valued(condition, *_constants(if_false, if_true))


def _cast(tracer: Tracer, x: Signal, to: int, **_options: Any) -> Signal:
    low, high = x.range_on_bits()
    is_bit = x.is_whole.all() and low.min() >= 0 and high.max() <= 1 and tracer.reads_bits(x)
    name = TensorProto.DataType.Name(to)
    if name in ("FLOAT", "DOUBLE") or (name in ("INT32", "INT64") and x.is_whole.all()) or is_bit:
        return x
    raise _Unsupported(f"where it rounds values to {name}")


def _tanh(tracer: Tracer, x: Signal) -> Signal:
    return tracer.activated(x.scaled(2), SIGMOID).scaled(2).shifted(-1)


_OPERATORS: dict[str, Callable[..., Signal]] = {
    "Identity": lambda _, x: x,
    "Dropout": lambda _, x, *_rest, **_options: x,
    "Cast": _cast,
    "MatMul": _matmul,
    "Gemm": _gemm,
    "Add": _add,
    "Sub": _subtract,
    "Mul": _multiply,
    "Div": lambda _, a, b: a.scaled(np.float64(1) / _constants(b)[0]),
    "Neg": lambda _, x: x.scaled(-1),
    "BatchNormalization": _normalise,
    "Relu": lambda tracer, x: tracer.activated(x, RELU),
    "Sigmoid": lambda tracer, x: tracer.activated(x, SIGMOID),
    "Tanh": _tanh,
    "Sign": Tracer.sign,
    "Greater": _greater,
    "GreaterOrEqual": partial(_greater, or_equal=True),
    "Less": lambda tracer, a, b: _greater(tracer, b, a),
    "LessOrEqual": lambda tracer, a, b: _greater(tracer, b, a, or_equal=True),
    "Not": lambda _, x: two_valued(x, 1, 0),
    "Where": _where,
}
