"""What text or a file says, before anything is compiled: a design, or a network's own weights."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from nandnet.api.circuits import PublicNetlist, PublicNetwork
from nandnet.api.rounding import as_bits, no_logic
from nandnet.ir import Design, Netlist, Network, storage
from nandnet.recovery import NetworkCell, recover_logic
from nandnet.runtime import is_small
from nandnet.support import progress
from nandnet.support.errors import NandnetError
from nandnet.support.files import PathLike

Circuit = Design | Netlist | Network | PathLike


def source_of(
    source: str | Sequence[Path],
    *,
    levels: Sequence[float] | None = None,
    argmax: bool = False,
    **choices: Any,
) -> Design | Network:
    """`source` is `.bool` text, or files. For `.bool`, `levels` and `argmax` go to its imports."""
    from nandnet import frontend
    from nandnet.frontend.file_options import check_options

    for_models: dict[str, Any] = {
        "levels": None if levels is None else tuple(levels),
        "argmax": argmax,
    }
    unused = dict(for_models)

    def load(path: Path) -> Design:
        if path.suffix.lower() != ".onnx":
            return as_design(opened(path))
        unused.clear()
        return as_design(source_of([path], **for_models))

    with progress.task("reading"):
        if isinstance(source, str):
            check_options(source, **choices)
            top, params = choices.get("top"), choices.get("params") or {}
            found = frontend.language.parse(source, top=top, params=params, load=load)
        elif [path.suffix.lower() for path in source] == [".bool"]:
            found = frontend.read(source, load=load, **choices)
        else:
            return frontend.read(source, **for_models, **choices)
    check_options(source if isinstance(source, str) else source[0], **unused)
    return found


def opened(path: PathLike) -> Design | Network:
    return storage.load(path) if Path(path).suffix.lower() == ".npz" else source_of([Path(path)])


def given(circuit: Circuit) -> Design | Netlist | Network:
    """The argument of a function that takes a circuit in any form. A string is `.bool` text."""
    if isinstance(circuit, Design | Netlist | Network):
        return circuit
    if isinstance(circuit, os.PathLike):
        return opened(circuit)
    if not isinstance(circuit, str):
        raise NandnetError(
            f"a circuit is a Network, a Netlist, a Path or text, not a {type(circuit).__name__}"
        )
    # Unlike Path.is_file, this does not raise on text that is too long to be a name.
    if Path(circuit).suffix and os.path.isfile(circuit):  # noqa: PTH113
        raise NandnetError(
            f"a string is read as .bool text, and {circuit} is a file",
            hint=f"give it as pathlib.Path({circuit!r})",
        )
    return source_of(circuit)


def as_written(source: Design | Netlist | Network) -> PublicNetlist | PublicNetwork:
    if isinstance(source, PublicNetlist | PublicNetwork):
        return source
    if isinstance(source, Design):
        return PublicNetlist.from_design(source)
    return PublicNetwork.of(source) if isinstance(source, Network) else PublicNetlist.of(source)


def as_circuit(circuit: Circuit) -> PublicNetwork | PublicNetlist:
    return as_written(given(circuit))


def as_design(source: Design | Netlist | Network) -> Design:
    """A network becomes its logic. A large one stays whole, as one cell, and so does a model,
    so that what a proof finds can be run in its original."""
    if isinstance(source, Design):
        return source
    if isinstance(source, Netlist):
        return getattr(source, "design", None) or Design.of(source)
    check_has_logic(source)
    if source.is_smooth:
        if (found := as_bits(source)) is None:
            hint = "`net.to_step()`, or `nandnet train --harden`, gives that form, which may differ"
            raise NandnetError(f"{no_logic(source)}, so it has no logic", hint=hint)
        return rounded_design(source, *found)
    is_model = getattr(source, "original", None) and not source.names
    if is_small(source) and not is_model:
        return Design.of(recover_logic(source).netlist)
    return NetworkCell(source).as_design()


def rounded_design(soft: Network, logic: Network | Design, subject: str) -> Design:
    notes = (*soft.notes, f"`{soft.name}` is sigmoid: this is about {subject}")
    noted = replace(logic, notes=notes)
    if isinstance(noted, PublicNetwork) and isinstance(logic, PublicNetwork):
        noted.original = logic.original
    return as_design(noted)


def check_has_logic(network: Network) -> None:
    if network.approximates or any(port.kind == "real" for port in network.inputs):
        raise NandnetError(
            f"`{network.name}` is a real function, and has no logic",
            hint="`nandnet info` shows its measured error or accuracy",
        )
    if network.has_real_ports:
        raise NandnetError(
            f"`{network.name}` gives real numbers, and so has no logic",
            hint="if they are a model's scores, read it with --argmax, which gives the class",
        )
