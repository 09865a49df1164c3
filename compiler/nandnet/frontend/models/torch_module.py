"""A PyTorch module: run as it is, and traced to ONNX for its structure.

A trace records the operations on one input. It misses whatever leaves PyTorch's operators. `.data`
is the commonest way to do that, and is rewritten. A watcher notices the others.
"""

import copy
import io
import math
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch.utils.weak import WeakIdKeyDictionary

from nandnet.frontend.models.coding import InputCoding, ModelOptions
from nandnet.frontend.models.given_arrays import Names
from nandnet.frontend.models.originals import Original, Tensors
from nandnet.frontend.models.tracer import Unreadable, check_size
from nandnet.support.arrays import Reals
from nandnet.support.errors import NandnetError

_SHAPE = (
    "give the shape of one input, without the batch: `shape=(28, 28)`; and if it holds tokens,"
    " how many there are: `tokens=113`"
)
_GET_DATA, _SET_DATA = torch.Tensor.data.__get__, torch.Tensor.data.__set__  # type: ignore[attr-defined]
_PLAIN = "use operators that give new tensors, as in `h = h + (h.sign() - h).detach()`"
_UNTRACED = {
    torch.Tensor.__bool__: "branches on a value",
    **{
        getattr(torch.Tensor, name): f"takes a value out of a tensor with `{name}`"
        for name in ("item", "tolist", "numpy", "__array__", "__int__", "__float__", "__index__")
    },
    **{
        getattr(owner, name): f"takes a value out of a tensor with `{name}`"
        for name in ("equal", "allclose", "is_nonzero")
        for owner in (torch, torch.Tensor)
    },
    torch.Tensor.__contains__: "branches on a value",
}


class FrozenModule:
    """A copy in `eval` mode, which later training leaves alone."""

    @torch.inference_mode(False)
    def __init__(
        self,
        module: torch.nn.Module,
        shape: Sequence[int] | None,
        options: ModelOptions,
        names: Names | None,
    ) -> None:
        """`shape` is that of one input. Else the groups tell it, or the first Linear."""
        if not isinstance(module, torch.nn.Module):
            raise NandnetError(
                f"from_torch takes a torch.nn.Module, not a {type(module).__name__}",
                hint="`nandnet.from_layers` takes tensors, and `nandnet.load` an .onnx file",
            )
        check_size(sum(each.numel() for each in module.parameters()))
        self._options, self._shape = options, tuple(shape or _shape(module, options, names))
        self._coding = InputCoding.of({"x": math.prod(self._shape)}, options)
        # A tensor with a history, as pruning leaves behind, cannot be copied as it is.
        held = _tensors([vars(each) for each in (*module.modules(), *module.parameters())])
        detached = {id(each): each.detach().clone() for each in held if not each.is_leaf}
        try:
            self._module = copy.deepcopy(module, detached).eval()
            # A copy of a parameter lacks its attributes, where BinaryNet keeps the real weights.
            for old, new in zip(module.parameters(), self._module.parameters(), strict=True):
                vars(new).update(copy.deepcopy(vars(old), detached))
        except (RuntimeError, TypeError) as error:
            raise NandnetError(f"this module cannot be copied: {_cause(error)}") from None
        like = next(self._module.parameters(), torch.zeros(0)).detach()
        self._like = like if options.tokens is None else like.new_zeros(0, dtype=torch.int64)

    def original(self) -> Original:
        original = Original(
            runtime="PyTorch",
            call=self._call,
            inputs=self._coding,
            argmax=self._options.argmax,
            threshold=self._options.threshold,
        )
        bits = np.random.default_rng(0).integers(0, 2, (16, self._coding.bits), dtype=np.uint8)
        rows = self._coding.nearest_rows(bits)
        seed = torch.get_rng_state()
        first, again = (original.numbers(rows, alone=True) for _ in range(2))
        if not (torch.equal(seed, torch.get_rng_state()) and np.array_equal(first, again, True)):
            raise NandnetError(
                "this module is random or keeps a state, even in `eval` mode, so it is no function",
                hint="give `F.dropout` the argument `training=self.training`",
            )
        return original

    @torch.inference_mode(False)  # In it, tensors do not count their changes.
    def traced(self) -> bytes:
        row = self._coding.nearest_rows(np.zeros((1, self._coding.bits), dtype=np.uint8))
        example, file = self._tensor(self._coding.values(row)), io.BytesIO()
        module = _Traceable(self._module).eval()
        try:
            with torch.no_grad(), _Watcher(watched := example.clone()) as watcher:
                outputs = module(watched)
            watcher.check(outputs)
            # The tracing exporter needs no library but onnx. It warns that it is the older one.
            with warnings.catch_warnings(action="ignore"):
                torch.onnx.export(
                    module,
                    (example,),
                    file,  # type: ignore[arg-type]
                    dynamo=False,
                    input_names=["x"],
                    do_constant_folding=False,  # It would round batch normalisation into weights.
                )
        except Unreadable:
            raise
        except (AssertionError, IndexError, RuntimeError, TypeError, ValueError) as error:
            raise Unreadable(f"PyTorch cannot export this module: {_cause(error)}") from None
        return file.getvalue()

    def _tensor(self, values: Reals) -> torch.Tensor:
        return self._like.new_tensor(values).reshape(-1, *self._shape)

    def _call(self, values: Reals) -> Tensors:
        try:
            with torch.no_grad():
                results = list(_tensors(self._module(self._tensor(values))))
        except (AssertionError, IndexError, RuntimeError, TypeError, ValueError) as error:
            message = f"PyTorch cannot run this module on an input of shape {self._shape}"
            raise NandnetError(f"{message}: {_cause(error)}", hint=_SHAPE) from None
        if not results:
            raise NandnetError("this module's `forward` returns no tensor")
        widened = (each.float() if each.dtype == torch.bfloat16 else each for each in results)
        return {str(k): each.numpy(force=True).copy() for k, each in enumerate(widened)}


class _Traceable(torch.nn.Module):
    def __init__(self, module: torch.nn.Module) -> None:
        super().__init__()
        self.module = module

    def forward(self, x: torch.Tensor) -> Any:
        # The exporter always turns on its log, which prints the whole graph if the export fails.
        torch._C._jit_set_onnx_log_enabled(False)
        with _DataAssignments() as assignments:
            return assignments.applied(list(_tensors(self.module(x))))


class _DataAssignments(torch.overrides.TorchFunctionMode):
    """After `x.data = y`, whatever reads x reads y, and a trace can follow that."""

    def __init__(self) -> None:
        self._assigned: Any = WeakIdKeyDictionary()

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        if func == _SET_DATA:
            self._assigned[args[0]] = self.applied(args[1])
            return None
        func = torch.Tensor.detach if func == _GET_DATA else func
        named = {name: self.applied(each) for name, each in (kwargs or {}).items()}
        return func(*self.applied(args), **named)

    def applied(self, value: Any) -> Any:
        if type(value) in (list, tuple):
            return type(value)(map(self.applied, value))
        return self._assigned.get(value, value) if isinstance(value, torch.Tensor) else value


class _Watcher(torch.overrides.TorchFunctionMode):
    """Follows what is computed from an input, and notes each use of it that a trace would miss."""

    def __init__(self, example: torch.Tensor) -> None:
        self._causes: list[str] = []
        self._calls = {example.untyped_storage(): 1}
        """For each memory that depends on the input, a bit for each call that led to it."""
        self._latest = self._measured = 1
        """The latest call's bit, and those behind each tensor whose size Python has seen."""
        self._versions: Any = WeakIdKeyDictionary({example: example._version})
        """How often each tensor's memory had been written when it was last a result."""

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        name = getattr(func, "__name__", "")
        calls = self._behind([args, kwargs], reads_values=name not in ("__get__", "size", "dim"))
        if calls and func in _UNTRACED:
            self._causes.append(_UNTRACED[func])
        result = func(*args, **kwargs or {})
        written = args[0] if name == "__setitem__" else result
        if not isinstance(written, torch.Tensor) and name != "dim":
            self._measured |= calls
        for each in _tensors(written):
            self._versions[each] = each._version
            if calls:
                memory, self._latest = each.untyped_storage(), 2 * self._latest
                self._calls[memory] = calls | self._calls.get(memory, self._latest)
        return result

    def check(self, outputs: Any) -> None:
        """A trace drops what no output reads, though its size may depend on the values."""
        if self._measured & ~self._behind(outputs, reads_values=True) > 1:
            self._causes.append("uses the size of a tensor such as `x.nonzero()` or `x[mask]`")
        if self._causes:
            message = f"the module's `forward` {self._causes[0]}, which a trace does not follow"
            raise Unreadable(message, hint=_PLAIN)

    def _behind(self, values: Any, *, reads_values: bool) -> int:
        found = 0
        for each in _tensors(values):
            found |= (calls := self._calls.get(each.untyped_storage(), 0))
            if calls and reads_values and self._versions.get(each, now := each._version) != now:
                self._causes.append("changes a tensor in place through a view of it")
        return found


def _shape(module: torch.nn.Module, options: ModelOptions, names: Names | None) -> Sequence[int]:
    if options.tokens is not None:
        if len(options.groups) == 1 and (not names or isinstance(names, str)):
            hint = 'name them, as `inputs=["a", "b"]`, or give `shape=(2,)`'
            raise NandnetError("it is not known how many tokens this module takes", hint=hint)
        return [len(options.groups if options.groups[1:] else names or ())]
    first = next((each for each in module.parameters() if each.ndim > 1), None)
    if first is None or first.ndim > 2:
        raise NandnetError("this module starts with no Linear to size its input by", hint=_SHAPE)
    return first.shape[1:]


def _tensors(value: Any) -> Iterator[torch.Tensor]:
    """Those in any nest of lists, tuples and dictionaries."""
    if isinstance(value, torch.Tensor):
        yield value
    elif isinstance(value, Mapping | list | tuple):
        for each in value.values() if isinstance(value, Mapping) else value:
            yield from _tensors(each)


def _cause(error: Exception) -> str:
    return str(error).partition("\n")[0]
