"""Larger changes of structure than the annealer makes, by aigverse, on an AND-inverter graph.

Two of its passes are left out. The annealer finds what its resubstitution does in a tenth of the
time, and its `balancing` (0.1.7) changes the function of some circuits that have constant gates.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from nandnet.ir import FALSE, Builder, Netlist

_DEEPEST = 2_000
"""aigverse recurses over gates, and a deeper netlist could overflow its stack."""

if TYPE_CHECKING:
    from aigverse.networks import Aig


def refactored(netlist: Netlist) -> Netlist:
    """Fewer AND nodes, by factoring small cones anew."""
    from aigverse.algorithms import sop_refactoring

    wider = partial(sop_refactoring, max_pis=10, allow_zero_gain=True, use_reconvergence_cut=True)
    return _through(netlist, sop_refactoring, wider)


def rewritten(netlist: Netlist) -> Netlist:
    """Fewer AND nodes, from a library of the best circuits of four inputs."""
    from aigverse.algorithms import aig_cut_rewriting, sop_refactoring

    return _through(netlist, sop_refactoring, partial(aig_cut_rewriting, allow_zero_gain=True))


def abc_program() -> Path | None:
    """The ABC that comes with the `yosys` extra."""
    package = find_spec("pyosys")
    if package is None or package.origin is None:
        return None
    return next(Path(package.origin).parent.glob("yosys-abc*"), None)


def by_abc(netlist: Netlist, script: str) -> Netlist:
    from aigverse.abc import run_script

    return _through(netlist, partial(run_script, commands=script, binary=abc_program()))


def _through(netlist: Netlist, *passes: Callable[[Aig], Aig | None]) -> Netlist:
    if netlist.depth > _DEEPEST:
        return netlist
    aig = _to_aig(netlist)
    for run in passes:
        result = run(aig)
        assert result is not None
        aig = result
    return _from_aig(aig, netlist)


def _to_aig(netlist: Netlist) -> Aig:
    from aigverse.networks import Aig

    aig = Aig()
    signals = [aig.get_constant(False), aig.get_constant(True)]
    signals += [aig.create_pi() for _ in range(netlist.source_count)]
    for a, b in netlist.operands.tolist():
        signals.append(aig.create_nand(signals[a], signals[b]))
    for wire in netlist.output_wires.tolist():
        aig.create_po(signals[wire])
    return aig


def _from_aig(aig: Aig, like: Netlist) -> Netlist:
    from aigverse.algorithms import cleanup_dangling

    builder = Builder(like.name)
    wires = [FALSE, *builder.sources_like(like)]
    wire = partial(builder.literal, wires)
    _inputs, _outputs, gates, *literals = cleanup_dangling(aig).to_index_list().raw()
    for a, b in zip(literals[: 2 * gates : 2], literals[1 : 2 * gates : 2], strict=True):
        wires.append(builder.and_(wire(a), wire(b)))
    builder.sinks_like(like, map(wire, literals[2 * gates :]))
    return builder.finish()
