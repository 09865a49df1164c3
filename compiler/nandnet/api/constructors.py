"""The public functions that give a netlist or a network: from text, files, or weights."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nandnet.api.circuits import QUICKEST, PublicNetlist, PublicNetwork
from nandnet.api.designs import as_design, may_round
from nandnet.api.keywords import checks_keywords
from nandnet.api.loader import Circuit, load_circuit
from nandnet.frontend import ONNX, SAFETENSORS, ReadOptions, as_paths
from nandnet.ir import Design, Layer, Netlist, Network, Options, storage
from nandnet.support.errors import NandnetError
from nandnet.support.extras import needing
from nandnet.support.files import PathLike

if TYPE_CHECKING:
    import torch

    from nandnet.frontend.models.coding import Groups
    from nandnet.frontend.models.given_arrays import Names

_LONGEST_EXPRESSION = 500


@checks_keywords(ReadOptions)
def parse(text: str, **options: Any) -> PublicNetlist:
    """The netlist of `.bool` text, as written. `top` chooses a module, and `params` sizes it."""
    return PublicNetlist.from_design(as_design(load_circuit(text, ReadOptions(**options))))


@checks_keywords(ReadOptions)
def read(path: PathLike | Sequence[PathLike], **options: Any) -> PublicNetlist:
    """The netlist of a circuit file, or of several Verilog files, as written.

    The options are `top` and `params` for modules, `defines` and `include_dirs` for Verilog,
    `output_columns` for a truth table, `codes` for a state table, and those of `load` for a model.
    """
    found = load_circuit(as_paths(path), ReadOptions(**options))
    return PublicNetlist.from_design(as_design(found))


@checks_keywords(ReadOptions, Options)
def compile(source: Circuit, **options: Any) -> PublicNetwork:
    """Compile `.bool` text, a netlist or a `pathlib.Path`.

    The options are those of `read`, and `opt` (0 to 3), `layout` ("layered" or "skip"), `neurons`
    ("nand", "threshold" or "relu"), `goal` ("size", "depth" or "flat"), `keep`, `max_fan_in`,
    `max_weight`, `precision`, `sanitize`, `sigmoid`, `gain` and `tolerance`.

    Neuron equations and other networks keep their weights, unless `neurons` asks for new ones.
    """
    reading = {x.name: options.pop(x.name) for x in fields(ReadOptions) if x.name in options}
    found = load_circuit(source, ReadOptions(**reading))
    if isinstance(found, Network) and "neurons" not in options:
        return with_expression(_as_it_is(found, options), source)
    from nandnet.api import pipeline

    network = pipeline.build(design := as_design(found), Options(**options))
    if may_round(design) and network.check and network.check.startswith("proved"):
        network = replace(network, check=f"{network.check}, in exact arithmetic")
    return with_expression(PublicNetwork.of(network), source)


@checks_keywords(ReadOptions, Options)
def compile_file(path: PathLike | Sequence[PathLike], **options: Any) -> PublicNetwork:
    """Compile what `read` reads, with the options of `compile`."""
    return compile(as_paths(path), **options)


@checks_keywords()
def load(
    path: PathLike,
    *,
    levels: Sequence[float] | None = None,
    tokens: Groups | None = None,
    one_hot: Groups | None = None,
    argmax: bool = False,
    threshold: float | None = None,
) -> PublicNetwork:
    """Open a saved network, an ONNX model, or one of nandnet's own exports.

    For a model, `levels` are what the input bits 0 and 1 stand for. If it takes `tokens` or
    `one_hot` groups instead, say how many values each has. `argmax` turns its scores into the
    number of the highest, and `threshold` each output into whether it is above that.
    """
    options = ReadOptions(
        levels=levels, tokens=tokens, one_hot=one_hot, argmax=argmax, threshold=threshold
    )
    if options.given or Path(path).suffix.lower() in ONNX.suffixes + SAFETENSORS.suffixes:
        return as_network(load_circuit(Path(path), options))
    return PublicNetwork.of(storage.load(path))


@checks_keywords()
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


@checks_keywords()
def from_torch(
    module: torch.nn.Module,
    *,
    shape: Sequence[int] | None = None,
    inputs: Names | None = None,
    outputs: Names | None = None,
    levels: Sequence[float] | None = None,
    tokens: Groups | None = None,
    one_hot: Groups | None = None,
    argmax: bool = False,
    threshold: float | None = None,
    name: str = "network",
) -> PublicNetwork:
    """What a module computes in `eval` mode, with the options of `from_layers` and of `load`.

    `shape` is that of one input, if it is not the vector that the first Linear reads. The
    network is compared with the module, and refused if they differ.
    """
    with needing("torch"):
        from nandnet.frontend.models.torch_module import FrozenModule
    with needing("onnx"):
        from nandnet.frontend.models.onnx_graph import parse, to_network
    from nandnet.frontend.models.coding import ModelOptions
    from nandnet.frontend.models.originals import imported

    options = ModelOptions(
        levels=levels, tokens=tokens, one_hot=one_hot, argmax=argmax, threshold=threshold
    )
    frozen = FrozenModule(module, shape, options, inputs)
    original = frozen.original()
    names: dict[str, Any] = {"name": name, "inputs": inputs, "outputs": outputs}
    return as_network(
        imported(
            original,
            lambda: to_network(parse(frozen.traced()), original, options, **names),
            **names,
        )
    )


def as_network(circuit: Design | Netlist | Network) -> PublicNetwork:
    """Where only its results matter: a circuit that has no weights of its own gets the quickest."""
    network = compile(circuit, **({} if isinstance(circuit, Network) else QUICKEST))
    network.original = getattr(circuit, "original", None)
    return network


def with_expression(network: PublicNetwork, source: object) -> PublicNetwork:
    """A network keeps a short text that it came from, for the heading of its page."""
    if isinstance(source, str) and len(source) <= _LONGEST_EXPRESSION:
        return replace(network, expression=source.strip())
    return network


def _as_it_is(network: Network, options: Mapping[str, Any]) -> PublicNetwork:
    if others := options.keys() - {"sigmoid", "gain", "tolerance"}:
        raise NandnetError(
            f"`{network.name}` has its weights already, so `{min(others)}` cannot apply to it",
            hint="what is already compiled or trained is used as it is; to compile its logic to"
            " other neurons, say which: `--neurons nand`",
        )
    kept, chosen = PublicNetwork.of(network), Options(**options)
    return kept.to_sigmoid(gain=chosen.gain, tolerance=chosen.tolerance) if chosen.sigmoid else kept
