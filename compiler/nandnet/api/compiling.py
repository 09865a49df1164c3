"""The ways to get a netlist or a network."""

import inspect
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields, replace
from functools import wraps
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

from nandnet.api.circuits import PublicNetlist, PublicNetwork
from nandnet.api.reading import as_design, source_of
from nandnet.ir import Design, Netlist, Network, Options, storage
from nandnet.support.errors import NandnetError, did_you_mean
from nandnet.support.files import PathLike

Params = Mapping[str, int | str]
"""Only Verilog takes text: a string, or a sized number such as "8'hff"."""

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")

_LONGEST_EXPRESSION = 500
_COMPILE_OPTIONS = [each.name for each in fields(Options)]


def _checks_keywords(
    *more: str,
) -> Callable[[Callable[_Arguments, _Result]], Callable[_Arguments, _Result]]:
    """Refuse a keyword that is neither in the function's signature nor among `more`."""

    def decorate(function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
        known = [*dict.fromkeys([*_parameters(function), *more])]

        @wraps(function)
        def checked(*arguments: _Arguments.args, **named: _Arguments.kwargs) -> _Result:
            if unknown := [name for name in named if name not in known]:
                hint = did_you_mean(unknown[0], known) or f"it takes {', '.join(known)}"
                raise NandnetError(f"{function.__name__} has no option `{unknown[0]}`", hint=hint)
            return function(*arguments, **named)

        return checked

    return decorate


def _parameters(function: Callable[..., object]) -> list[str]:
    parameters = inspect.signature(function).parameters.values()
    return [each.name for each in parameters if each.kind != each.VAR_KEYWORD]


@_checks_keywords()
def parse(text: str, *, top: str | None = None, params: Params | None = None) -> PublicNetlist:
    """The netlist of `.bool` text, as written."""
    return PublicNetlist.from_design(as_design(source_of(text, top=top, params=params)))


@_checks_keywords()
def read(
    path: PathLike | Sequence[PathLike],
    *,
    top: str | None = None,
    params: Params | None = None,
    defines: Mapping[str, object] | None = None,
    include_dirs: PathLike | Sequence[PathLike] = (),
    output_columns: Sequence[str] | None = None,
    levels: Sequence[float] | None = None,
    argmax: bool = False,
) -> PublicNetlist:
    """The netlist of a circuit file, or of several Verilog files, as written."""
    source = _read(
        path,
        top=top,
        params=params,
        defines=defines,
        include_dirs=include_dirs,
        output_columns=output_columns,
        levels=levels,
        argmax=argmax,
    )
    return PublicNetlist.from_design(as_design(source))


@_checks_keywords(*_COMPILE_OPTIONS)
def compile(
    source: str | Netlist | Design | Network,
    *,
    top: str | None = None,
    params: Params | None = None,
    **options: Any,
) -> PublicNetwork:
    """Compile `.bool` text or a netlist.

    The options are `opt` (0 to 3), `layout` ("layered" or "skip"), `neurons` ("nand",
    "threshold" or "relu"), `goal` ("size", "depth" or "flat"), `keep`, `max_fan_in`, `max_weight`,
    `precision`, `sanitize`, `sigmoid`, `gain` and `tolerance`.

    Neuron equations and other networks keep their weights, unless `neurons` asks for new ones.
    """
    if isinstance(source, str):
        return with_expression(
            compile(source_of(source, top=top, params=params), **options), source
        )
    if not isinstance(source, Netlist | Design | Network):
        raise NandnetError(
            f"compile takes text or a Netlist, not a {type(source).__name__}",
            hint="compile_file takes a path, and Netlist.from_graph a graph",
        )
    if top or params:
        raise NandnetError("`top` and `params` apply to text, not to a Netlist")
    if isinstance(source, Network) and "neurons" not in options:
        return _as_it_is(source, options)
    return _build(as_design(source), Options(**options))


def with_expression(network: PublicNetwork, source: object) -> PublicNetwork:
    """A network keeps a short text that it came from, for the heading of its page."""
    if isinstance(source, str) and len(source) <= _LONGEST_EXPRESSION:
        return replace(network, expression=source.strip())
    return network


@_checks_keywords(*_parameters(read), *_COMPILE_OPTIONS)
def compile_file(path: PathLike | Sequence[PathLike], **options: Any) -> PublicNetwork:
    """Compile what `read` reads. The options are those of `read` and those of `compile`."""
    from nandnet.frontend.file_options import FILE_OPTIONS

    choices = {name: options.pop(name) for name in FILE_OPTIONS if name in options}
    return compile(_read(path, **choices), **options)


@_checks_keywords()
def load(
    path: PathLike, *, levels: Sequence[float] | None = None, argmax: bool = False
) -> PublicNetwork:
    """Open a saved network, an ONNX model, or one of nandnet's own exports.

    For a model, `levels` are what the input bits 0 and 1 stand for, and `argmax` turns its scores
    into the number of the highest.
    """
    if levels is not None or argmax or Path(path).suffix.lower() in (".onnx", ".safetensors"):
        return as_network(source_of([Path(path)], levels=levels, argmax=argmax))
    return PublicNetwork.of(storage.load(path))


def as_network(model: Design | Network) -> PublicNetwork:
    """A model that was read as a table has no weights of its own, and gets the quickest."""
    return compile(model) if isinstance(model, Network) else compile(model, opt=0, layout="skip")


def _read(
    path: PathLike | Sequence[PathLike],
    include_dirs: PathLike | Sequence[PathLike] = (),
    **choices: Any,
) -> Design | Network:
    return source_of(_paths(path), include_dirs=_paths(include_dirs), **choices)


def _paths(path: PathLike | Sequence[PathLike]) -> list[Path]:
    return [Path(path)] if isinstance(path, str | os.PathLike) else list(map(Path, path))


def _build(design: Design, options: Options) -> PublicNetwork:
    """A gain multiplies the weights, so sigmoids may need steps with a tighter bound."""
    from nandnet.api import pipeline

    network, bound = pipeline.build(design, options), options.max_weight
    while bound and network.gain and (largest := abs(network.weights.data).max(initial=0)) > bound:
        if largest <= 2 * network.gain:
            raise NandnetError(
                f"--max-weight {bound} cannot be met: --sigmoid multiplies the weights by a gain of"
                f" {network.gain:g}, which makes the smallest ±{largest:g}",
                hint="raise --max-weight, or lower the gain with --tolerance or --gain",
            )
        tighter = max(2, int(bound // network.gain))
        network = pipeline.build(design, replace(options, max_weight=tighter))
    return PublicNetwork.of(network)


def _as_it_is(network: Network, options: Mapping[str, Any]) -> PublicNetwork:
    if others := options.keys() - {"sigmoid", "gain", "tolerance"}:
        raise NandnetError(
            f"`{network.name}` has its weights already, so `{min(others)}` cannot apply to it",
            hint="to compile its logic to other neurons, say which: `--neurons nand`",
        )
    kept, chosen = PublicNetwork.of(network), Options(**options)
    return kept.to_sigmoid(gain=chosen.gain, tolerance=chosen.tolerance) if chosen.sigmoid else kept
