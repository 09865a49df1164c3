"""Networks from weights that were made elsewhere."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from nandnet.api.circuits import PublicNetwork
from nandnet.api.compiling import as_network
from nandnet.ir import Layer
from nandnet.support.extras import needing

if TYPE_CHECKING:
    import torch

    from nandnet.frontend.models.given_arrays import Names


def from_layers(
    layers: Iterable[Layer | Sequence[Any]],
    *,
    activation: str = "step",
    inputs: Names | None = None,
    outputs: Names | None = None,
    levels: Sequence[float] | None = None,
    argmax: bool = False,
    name: str = "network",
) -> PublicNetwork:
    """A network from (weights, biases) pairs, where weights have a row for each neuron.

    A third item gives a layer its own activation: "step", "sign", "sigmoid", "relu" or "linear".
    `inputs` and `outputs` name the bits, as ["a", "b"], or buses, as {"a": 4, "b": 4}. `levels`
    are what the input bits 0 and 1 stand for. With `argmax`, the last layer gives scores, and the
    output is the number of the highest.
    """
    from nandnet.frontend.models.given_arrays import to_network

    names = {"inputs": inputs, "outputs": outputs}
    network = to_network(layers, activation, name=name, levels=levels, argmax=argmax, **names)
    return PublicNetwork.of(network)


def from_torch(
    module: torch.nn.Module,
    *,
    shape: Sequence[int] | None = None,
    inputs: Names | None = None,
    outputs: Names | None = None,
    levels: Sequence[float] | None = None,
    argmax: bool = False,
    name: str = "network",
) -> PublicNetwork:
    """What a module computes in `eval` mode, with the options of `from_layers`.

    `shape` is that of one input, if it is not the vector that the first Linear reads. The
    network is compared with the module, and refused if they differ.
    """
    with needing("torch"):
        from nandnet.frontend.models.torch_module import FrozenModule
    with needing("onnx"):
        from nandnet.frontend.models.onnx_graph import parse, to_network
    from nandnet.frontend.models.comparison import imported

    frozen = FrozenModule(module, shape)
    original = frozen.original(levels, argmax)
    names: dict[str, Any] = {"name": name, "inputs": inputs, "outputs": outputs}
    return as_network(
        imported(
            original,
            lambda: to_network(parse(frozen.traced()), original, levels=levels, **names),
            **names,
        )
    )
