"""A run as a timing diagram, for `nandnet run --timing` and `Network.draw_timing`."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from nandnet.draw.timing import MAX_CYCLES, Lane, draw_timing
from nandnet.ir import Network
from nandnet.runtime.vectors import Block, Run
from nandnet.support.files import PathLike

_ORDER = ("input", "register", "output")


def draw_run(network: Network, values: Mapping[str, Any], path: PathLike) -> None:
    sequences = {name: list(value) for name, value in values.items() if np.ndim(value)}
    constants = {name: value for name, value in values.items() if name not in sequences}
    shown = [port.name for port in network.inputs if port.name in sequences]
    shown += dict.fromkeys(port.name for port in network.registers + network.outputs)
    run = Run(network=network, constants=constants, sequences=sequences, show=shown)
    for _ in drawing(run, run.results(), path, with_constants=True):
        pass


def drawing(
    run: Run, blocks: Iterable[Block], path: PathLike, *, with_constants: bool
) -> Iterator[Block]:
    """Pass a run's blocks on, and then draw them."""
    kept: list[Block] = []
    for block in blocks:
        kept.append(block)
        if (cycles := sum(each.count for each in kept)) > MAX_CYCLES:
            break  # The picture is refused.
        yield block
    held = run.constants.keys() - run.clocks.keys() if with_constants else set()
    inputs = [port for port in run.network.inputs if port.name in held]
    lanes: list[Lane] = [(port, [run.constants[port.name]] * cycles, True) for port in inputs]
    for role in _ORDER:
        for parts in zip(*(block.columns for block in kept), strict=True):
            if parts[0].role == role:
                values = [value for part in parts for value in part.names or part.values.tolist()]
                lanes.append((parts[0].port, values, role == "input"))
    draw_timing(run.network.name, lanes, path, is_clocked=bool(run.network.registers))
