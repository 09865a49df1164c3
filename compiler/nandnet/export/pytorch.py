"""A network as a `torch.nn.Sequential`: child 2k sums layer k, and child 2k + 1 activates it."""

import warnings
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Self, cast

import torch
from torch import Tensor, nn

from nandnet.export.precision import float_type_given
from nandnet.export.tensors import Tensors, layer_tensors
from nandnet.ir import Network, Place, find_neuron, layer_labels
from nandnet.recovery import inexact_types
from nandnet.support.errors import NandnetError


class Step(nn.Module):
    def forward(self, sums: Tensor) -> Tensor:
        return (sums > 0).to(sums.dtype)


class SparseLinear(nn.Module):
    """A Linear that holds only its wires: `weight[i]` leads from `sources[i]` to `neurons[i]`."""

    neurons: Tensor
    sources: Tensor

    def __init__(self, tensors: Tensors, shape: tuple[int, int]) -> None:
        super().__init__()
        self.out_features, self.in_features = shape
        self.weight = nn.Parameter(torch.from_numpy(tensors["weight"]))
        self.bias = nn.Parameter(torch.from_numpy(tensors["bias"]))
        self.register_buffer("neurons", torch.from_numpy(tensors["neurons"]))
        self.register_buffer("sources", torch.from_numpy(tensors["sources"]))

    def forward(self, values: Tensor) -> Tensor:
        # A traced shape can be neither branched on nor unpacked.
        fits = values.shape[-1] == self.in_features
        torch._assert(fits, f"expected {self.in_features} columns")  # type: ignore[no-untyped-call]
        biases = self.bias.expand(values.shape[:-1] + (self.out_features,))  # noqa: RUF005
        return biases.index_add(-1, self.neurons, values[..., self.sources] * self.weight)

    def extra_repr(self) -> str:
        return f"in_features={self.in_features}, out_features={self.out_features}"


class NetworkModule(nn.Sequential):
    """It knows its neurons by name, and refuses a type of float that could change its bits."""

    if TYPE_CHECKING:  # TorchScript cannot read this annotation.
        network: Network
    inexact: dict[str, str] = {}  # noqa: RUF012
    """Why each type is refused. A slice of the module refuses none."""

    @cached_property
    def labels(self) -> list[list[str]]:
        return layer_labels(self.network)

    def find(self, name: str, *, probe: bool = False) -> Place:
        return find_neuron(self.network, name, probe=probe)

    def forward(self, inputs: Tensor) -> Tensor:
        if not torch.jit.is_scripting():  # type: ignore[attr-defined]
            self._check_autocast()
        for child in self:
            inputs = child(inputs)
        return inputs

    @torch.jit.unused
    def _check_autocast(self) -> None:
        """Autocast narrows a float32 Linear, and leaves a SparseLinear alone."""
        if len(self) and isinstance(first := self[0], nn.Linear):
            weight = next(first.parameters())
            device = weight.device.type
            is_on = torch.amp.is_autocast_available(device) and torch.is_autocast_enabled(device)
            if is_on and weight.dtype != torch.float64:
                self._check(torch.get_autocast_dtype(device))

    def _apply(self, fn: Callable[[Tensor], Tensor], recurse: bool = True) -> Self:
        """`half`, `bfloat16` and `to` all come here. Refuse before any weight is rounded."""
        if (weight := next(self.parameters(), None)) is not None:
            self._check(fn(weight.new_empty(0)).dtype)
        return super()._apply(fn, recurse)  # type: ignore[no-any-return, no-untyped-call]

    def _check(self, dtype: torch.dtype) -> None:
        if (name := str(dtype).removeprefix("torch.")) in self.inexact:
            raise NandnetError(
                f"this network is not proved exact in {name}: {self.inexact[name]}",
                hint=f'compile it with precision="{name}", or to accept wrong bits,'
                " set `model.inexact = {}`",
            )


class SkipSequential(NetworkModule):
    """Each layer reads the inputs and all earlier layers, side by side."""

    output_units: Tensor

    def forward(self, inputs: Tensor) -> Tensor:
        self._check_autocast()
        linears, activations = list(self)[::2], list(self)[1::2]
        if torch.jit.is_tracing():  # type: ignore[attr-defined, no-untyped-call]
            for linear, activation in zip(linears, activations, strict=True):
                # A trace may become ONNX, which cannot write in place.
                inputs = torch.cat([inputs, activation(linear(inputs))], dim=-1)
            return inputs.index_select(-1, self.output_units)
        sizes = [cast(int, linear.out_features) for linear in linears]
        units, count = nn.functional.pad(inputs, (0, sum(sizes))), inputs.shape[-1]
        for linear, activation, size in zip(linears, activations, sizes, strict=True):
            # Linear keeps its input for the backward pass, so it must not see later writes.
            earlier = (
                units[..., :count].clone() if type(linear) is nn.Linear else units[..., :count]
            )
            units = _written(units, count, activation(linear(earlier)))
            count = count + size
        return units[..., self.output_units]


@torch.fx.wrap
def _written(units: Tensor, start: int, values: Tensor) -> Tensor:
    """In place, since joining the layers would copy each once for every later one."""
    units[..., start : start + values.shape[-1]] = values
    return units


def to_module(network: Network) -> NetworkModule:
    faults = inexact_types(network)
    children: list[nn.Module] = []
    for k, tensors in enumerate(layer_tensors(network, float_type_given(network, faults))):
        linear = SparseLinear if "sources" in tensors else _dense
        name = network.layer_activations[k].torch_module
        children.append(linear(tensors, network.layers[k].weights.shape))
        children.append(Step() if name == "Step" else getattr(nn, name)())
    module = (NetworkModule if network.layout == "layered" else SkipSequential)(*children)
    module.network, module.inexact = network, faults or {}
    if network.layout == "skip":
        outputs = torch.tensor(network.output_units, dtype=torch.int64)
        module.register_buffer("output_units", outputs, persistent=False)
    return module


def _dense(tensors: Tensors, shape: tuple[int, int]) -> nn.Module:
    neurons, sources = shape
    # On the meta device no random numbers are drawn. A layer of constants has no weights to draw.
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        linear = nn.Linear(sources, neurons, device="meta")
    linear.weight = nn.Parameter(torch.from_numpy(tensors["weight"]))
    linear.bias = nn.Parameter(torch.from_numpy(tensors["bias"]))
    return linear
