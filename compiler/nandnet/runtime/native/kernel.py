"""A netlist compiled to machine code, and run on arrays of words."""

from collections.abc import Callable
from dataclasses import replace
from math import prod

import numpy as np

from nandnet.ir import FALSE, FIRST_INPUT, TRUE, Netlist
from nandnet.runtime.native.driver import Launch, StridedArray, driver_for
from nandnet.runtime.native.llvm import MachineCode, Processor, host
from nandnet.runtime.native.pieces import Spiller
from nandnet.runtime.native.schedule import schedule
from nandnet.support import progress
from nandnet.support.arrays import Indices, Words

_PIECE_LENGTH = 1500
"""Operations whose instructions fit a processor's cache of decoded instructions."""
_BLOCK_BYTES = 1 << 18
"""Frames that fit its second-level cache."""
_FEWEST_FRAMES, _MOST_FRAMES = 8, 32
_CACHE_LINE = 64
_SHORT_PROGRAM = 5000
"""Inline assembly doubles the time to compile, which beyond this many operations would be felt."""


class Kernel:
    def __init__(
        self, netlist: Netlist, sinks: Indices, processor: Processor | None = None
    ) -> None:
        processor = processor or host()
        self._lanes, self._driver = processor.lanes, driver_for(processor)
        self._code = MachineCode(processor, optimize=False)
        scheduled = schedule(netlist, sinks)
        if len(scheduled.order) > _SHORT_PROGRAM:
            processor = replace(processor, and_not=None)
        spiller = Spiller(scheduled, processor)
        addresses: list[int] = []
        with progress.task("making machine code", len(scheduled.order)) as advance:
            for piece in spiller.pieces(_PIECE_LENGTH):
                name = f"piece{len(addresses)}"
                addresses.append(self._code.add(name, piece.assembly(name)))
                advance(_PIECE_LENGTH)
        self._pieces = np.array(addresses, dtype=np.uint64)
        # Frames of an odd size do not compete for the same few lines of the cache.
        self._slots = spiller.slot_count | 1
        self._source_count, self._sink_count = netlist.source_count, len(sinks)

    def run(self, inputs: Words, state: Words, outputs: Words) -> None:
        words = state.shape[1]
        whole = words - words % self._lanes
        if whole:
            self._run_tiles(inputs[..., :whole], state[..., :whole], outputs[..., :whole])
        if whole < words:
            self._run_part_of_a_tile(inputs[..., whole:], state[..., whole:], outputs[..., whole:])

    def workspace(self) -> tuple[Words, Words, Callable[[], None]]:
        """The sources and sinks are a frame's own slots, so the driver has nothing to copy."""
        frames, no_rows = self._frames(1), StridedArray(0, 0, 0, 0)
        sources, rest = np.split(frames[0, FIRST_INPUT:], [self._source_count])
        call = self._driver.bind(self._launch(frames, tiles=1, cycles=1), no_rows, no_rows, no_rows)
        return sources, rest[: self._sink_count], call

    def _run_part_of_a_tile(self, inputs: Words, state: Words, outputs: Words) -> None:
        part = np.s_[..., : state.shape[1]]
        tile_inputs, tile_state, tile_outputs = (
            np.zeros((*array.shape[:-1], self._lanes), dtype=np.uint64)
            for array in (inputs, state, outputs)
        )
        tile_inputs[part], tile_state[part] = inputs, state
        self._run_tiles(tile_inputs, tile_state, tile_outputs)
        outputs[:], state[:] = tile_outputs[part], tile_state[part]

    def _run_tiles(self, inputs: Words, state: Words, outputs: Words) -> None:
        if inputs.strides[-1] != inputs.itemsize:
            inputs = inputs.copy()
        tiles = state.shape[1] // self._lanes
        frames = self._frames(tiles)
        launch = self._launch(frames, tiles, cycles=len(inputs))
        self._driver.bind(launch, *map(_described, (inputs, state[None], outputs)))()

    def _launch(self, frames: Words, tiles: int, cycles: int) -> Launch:
        return Launch(
            pieces=self._pieces.ctypes.data,
            piece_count=len(self._pieces),
            frames=frames.ctypes.data,
            frame_stride=frames.strides[0],
            frame_count=len(frames),
            tiles=tiles,
            cycles=cycles,
        )

    def _frames(self, tiles: int) -> Words:
        """New frames for each run, so that any number of threads may run at once."""
        fitting = _BLOCK_BYTES // (8 * self._lanes * self._slots)
        count = min(max(fitting, _FEWEST_FRAMES), _MOST_FRAMES, tiles)
        frames = aligned((count, self._slots, self._lanes))
        frames[:, FALSE], frames[:, TRUE] = 0, 2**64 - 1
        return frames


def _described(words: Words) -> StridedArray:
    return StridedArray(words.ctypes.data, words.shape[1], *words.strides[:2])


def aligned(shape: tuple[int, ...]) -> Words:
    size = 8 * prod(shape)
    memory = np.empty(size + _CACHE_LINE, dtype=np.uint8)
    start = -memory.ctypes.data % _CACHE_LINE
    return memory[start : start + size].view(np.uint64).reshape(shape)
