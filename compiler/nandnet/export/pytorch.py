"""A network as a `torch.nn.Sequential`: child 2k sums layer k, and child 2k + 1 activates it."""

import warnings

import torch
from torch import Tensor, nn

from nandnet.export.precision import float_type
from nandnet.export.tensors import Tensors, layer_tensors
from nandnet.ir import Network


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
        if values.shape[-1] != self.in_features:
            raise ValueError(f"expected {self.in_features} columns, and got {values.shape[-1]}")
        biases = self.bias.expand(*values.shape[:-1], -1)
        return biases.index_add(-1, self.neurons, values[..., self.sources] * self.weight)

    def extra_repr(self) -> str:
        return f"in_features={self.in_features}, out_features={self.out_features}"


class SkipSequential(nn.Sequential):
    """Each layer reads the inputs and all earlier layers, side by side."""

    output_units: Tensor

    def forward(self, inputs: Tensor) -> Tensor:
        linears, activations = list(self)[::2], list(self)[1::2]
        sizes = [len(linear.get_parameter("bias")) for linear in linears]
        units, count = nn.functional.pad(inputs, (0, sum(sizes))), inputs.shape[-1]
        for linear, activation, size in zip(linears, activations, sizes, strict=True):
            # Linear keeps its input for the backward pass, so it must not see later writes.
            earlier = (
                units[..., :count].clone() if type(linear) is nn.Linear else units[..., :count]
            )
            units[..., count : count + size] = activation(linear(earlier))
            count += size
        return units[..., self.output_units]


def to_module(network: Network) -> nn.Sequential:
    children: list[nn.Module] = []
    for k, tensors in enumerate(layer_tensors(network, float_type(network))):
        linear = SparseLinear if "sources" in tensors else _dense
        name = network.layer_activations[k].torch_module
        children.append(linear(tensors, network.layers[k].weights.shape))
        children.append(Step() if name == "Step" else getattr(nn, name)())
    if network.layout == "layered":
        return nn.Sequential(*children)
    module = SkipSequential(*children)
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
