"""The two sides that `verify` compares, where one text is a claim or leans on the other's names."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from nandnet.api.circuits import PublicNetlist, PublicNetwork
from nandnet.ir import FALSE, TRUE, Netlist
from nandnet.support.errors import NandnetError
from nandnet.support.files import read_text

Side = PublicNetlist | PublicNetwork


def sides_of(claim: Side) -> tuple[Side, PublicNetlist]:
    """Two circuits that are equal if a claim holds.

    In the second, each side has the other's value and the rest is 1, or no step of working differs.
    """
    from nandnet.frontend.language.equations import BARE_OUTPUT, CLAIM_OUTPUTS

    if tuple(claim.sink_names) not in (CLAIM_OUTPUTS, (BARE_OUTPUT,)):
        if isinstance(claim, PublicNetlist) and claim.design and claim.design.working:
            steps = PublicNetlist.of(claim.design.working)
            return steps, replace(steps, output_wires=np.full_like(steps.output_wires, FALSE))
        raise NandnetError(
            f"verify takes two circuits or one claim, and `{claim.name}` is a circuit",
            hint="give a second circuit, or a claim such as `x + xy = x`; a lone name on the left"
            " of a claim needs brackets",
        )
    netlist = claim.to_netlist() if isinstance(claim, PublicNetwork) else claim
    wires = np.array([*netlist.output_wires[-2::-1], TRUE])
    return claim, replace(netlist, output_wires=wires, care=None)


def read_sides(sources: Sequence[Any], read: Callable[[int, Any], Side]) -> list[tuple[Any, Side]]:
    """Each source, and what `read` makes of it, given its number.

    Equations that need the other side's inputs become text that declares them.
    """
    found: list[tuple[Any, Side | NandnetError]] = []
    for number, source in enumerate(sources):
        try:
            found.append((source, read(number, source)))
        except NandnetError as error:
            found.append((source, error))
    for number, ((source, own), (_, other)) in enumerate(zip(found, found[::-1], strict=True)):
        if not isinstance(other, NandnetError) and _needs_names(own, other):
            with suppress(NandnetError):
                if text := _text_of(source):
                    names = filter(str.isidentifier, (port.name for port in other.inputs))
                    text = f"input {', '.join(names)}; {text}"
                    found[number] = text, read(number, text)
    sides = []
    for source, circuit in found:
        if isinstance(circuit, NandnetError):
            raise circuit
        sides.append((source, circuit))
    return sides


def _needs_names(own: Side | NandnetError, other: Side) -> bool:
    """Names that are only used, not declared, serve a side with fewer: `A & B` serves `AB`."""
    declares = not isinstance(other, Netlist) or other.written.declares_inputs
    if isinstance(own, NandnetError):
        return declares or other.input_bits > 1
    is_open = isinstance(own, Netlist) and not own.written.declares_inputs
    has_more = not {*own.source_names} <= {*other.source_names}
    return is_open and has_more and (declares or other.input_bits > own.input_bits)


def _text_of(source: Any) -> str | None:
    """A source is text, a path, a list of paths, or a circuit."""
    first = source[0] if isinstance(source, list) else source
    if isinstance(first, Path) and first.suffix.lower() == ".bool":
        return read_text(first)
    return source if isinstance(source, str) else None
