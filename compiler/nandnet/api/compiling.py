"""The ways to get a netlist or a network."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from nandnet.api.circuits import PublicNetlist, PublicNetwork
from nandnet.ir import Design, Netlist, Options, storage
from nandnet.support import progress
from nandnet.support.errors import NandnetError
from nandnet.support.files import PathLike

Params = Mapping[str, int | str]
"""Only Verilog takes text: a string, or a sized number such as "8'hff"."""


def parse(text: str, *, top: str | None = None, params: Params | None = None) -> PublicNetlist:
    """The netlist of `.bool` text, as written."""
    return PublicNetlist.from_design(_parse(text, top, params))


def read(
    path: PathLike | Sequence[PathLike],
    *,
    top: str | None = None,
    params: Params | None = None,
    defines: Mapping[str, object] | None = None,
    include_dirs: PathLike | Sequence[PathLike] = (),
    output_columns: Sequence[str] | None = None,
) -> PublicNetlist:
    """The netlist of a circuit file, or of several Verilog files, as written."""
    return PublicNetlist.from_design(
        _read(path, top, params, defines, include_dirs, output_columns)
    )


def compile(
    source: str | PublicNetlist | Design,
    *,
    top: str | None = None,
    params: Params | None = None,
    **options: Any,
) -> PublicNetwork:
    """Compile `.bool` text or a netlist.

    The options are `opt` (0 to 3), `layout` ("layered" or "skip"), `neurons` ("nand",
    "threshold" or "relu"), `goal` ("size", "depth" or "flat"), `keep`, `max_fan_in`, `max_weight`,
    `sanitize`, `sigmoid`, `gain` and `tolerance`.
    """
    if isinstance(source, str):
        return _build(_parse(source, top, params), options)
    if not isinstance(source, Netlist | Design):
        raise NandnetError(
            f"compile takes text or a Netlist, not a {type(source).__name__}",
            hint="compile_file takes a path, and Netlist.from_graph a graph",
        )
    if top or params:
        raise NandnetError("`top` and `params` apply to text, not to a Netlist")
    if isinstance(source, Netlist):
        source = getattr(source, "design", None) or Design.of(source)
    return _build(source, options)


def compile_file(
    path: PathLike | Sequence[PathLike],
    *,
    top: str | None = None,
    params: Params | None = None,
    defines: Mapping[str, object] | None = None,
    include_dirs: PathLike | Sequence[PathLike] = (),
    output_columns: Sequence[str] | None = None,
    **options: Any,
) -> PublicNetwork:
    """Compile what `read` reads, with the options of `compile`."""
    return _build(_read(path, top, params, defines, include_dirs, output_columns), options)


def load(path: PathLike) -> PublicNetwork:
    """Open a network that `save` or `nandnet compile` wrote."""
    return PublicNetwork.of(storage.load(path))


def load_or_read(path: PathLike) -> PublicNetwork | PublicNetlist:
    return load(path) if Path(path).suffix.lower() == ".npz" else read(path)


def _parse(text: str, top: str | None, params: Params | None) -> Design:
    from nandnet.frontend import language

    return language.parse(text, top=top, params=params or {})


def _read(
    path: PathLike | Sequence[PathLike],
    top: str | None,
    params: Params | None,
    defines: Mapping[str, object] | None,
    include_dirs: PathLike | Sequence[PathLike],
    output_columns: Sequence[str] | None,
) -> Design:
    from nandnet import frontend

    with progress.task("reading"):
        return frontend.read(
            _paths(path),
            top=top,
            params=params,
            defines=defines,
            include_dirs=_paths(include_dirs),
            output_columns=output_columns,
        )


def _paths(path: PathLike | Sequence[PathLike]) -> list[Path]:
    return [Path(path)] if isinstance(path, str | os.PathLike) else list(map(Path, path))


def _build(design: Design, options: dict[str, Any]) -> PublicNetwork:
    from nandnet.api import pipeline

    return PublicNetwork.of(pipeline.build(design, Options(**options)))
