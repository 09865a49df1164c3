"""The loops around the straight-line code, built once for every circuit to share.

A tile is as many vectors as a register has bits, and has a frame of its own. Tiles go through in
blocks, so that each row of the caller's arrays is read and written in runs, and so that a piece of
code serves many frames while the processor still has it decoded:

    for each block of tiles:
        copy the state into the frames
        for each cycle:
            copy the inputs in
            for each piece, for each frame: call the piece
            copy the outputs out, and the next state over the state
        copy the state out

Every argument is a 64-bit integer. Addresses and strides are in bytes.
"""

import ctypes
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from typing import Any, NamedTuple

from llvmlite import ir

from nandnet.ir import FIRST_INPUT
from nandnet.runtime.native.llvm import MachineCode, Processor

Integer = Any
"""An int when the driver is called, and LLVM's stand-in for one while it is being built."""

_INTEGER = ir.IntType(64)
_PIECE = ir.FunctionType(ir.VoidType(), [_INTEGER])
_ROWS_AT_ONCE = 4
"""Copying neighbouring rows together fills whole cache lines of a frame."""


class Launch(NamedTuple):
    pieces: Integer
    piece_count: Integer
    frames: Integer
    frame_stride: Integer
    frame_count: Integer
    tiles: Integer
    cycles: Integer


class StridedArray(NamedTuple):
    """Words as (cycles, rows, tiles), with the tiles side by side."""

    address: Integer
    rows: Integer
    cycle_stride: Integer
    row_stride: Integer


class _Grid(NamedTuple):
    """A block's part of an array or of the frames."""

    address: Integer
    row_stride: Integer
    tile_stride: Integer


_ARGUMENTS = len(Launch._fields) + 3 * len(StridedArray._fields)


class Driver:
    def __init__(self, processor: Processor) -> None:
        self._machine_code = MachineCode(processor, optimize=True)
        address = self._machine_code.add("drive", _DriverBuilder(processor.lanes).assembly())
        self._drive = ctypes.CFUNCTYPE(None, *[ctypes.c_int64] * _ARGUMENTS)(address)

    def bind(
        self, launch: Launch, inputs: StridedArray, state: StridedArray, outputs: StridedArray
    ) -> Callable[[], None]:
        """The call, with its arguments converted once. ctypes lets go of the GIL during it."""
        return partial(self._drive, *map(ctypes.c_int64, (*launch, *inputs, *state, *outputs)))


driver_for = cache(Driver)


class _DriverBuilder:
    def __init__(self, lanes: int) -> None:
        signature = ir.FunctionType(ir.VoidType(), [_INTEGER] * _ARGUMENTS)
        self._function = ir.Function(ir.Module(), signature, "drive")
        self._code = ir.IRBuilder(self._function.append_basic_block())
        self._vector, self._tile_bytes = ir.VectorType(_INTEGER, lanes), _INTEGER(8 * lanes)

    def assembly(self) -> str:
        arguments = iter(self._function.args)
        launch = Launch(*(next(arguments) for _ in Launch._fields))
        arrays = [StridedArray(*(next(arguments) for _ in StridedArray._fields)) for _ in range(3)]
        with self._loop(launch.tiles, step=launch.frame_count) as first:
            self._block(launch, first, arrays)
        self._code.ret_void()
        return str(self._function.module)

    def _block(self, launch: Launch, first: Integer, arrays: list[StridedArray]) -> None:
        inputs, state, outputs = arrays
        tiles = self._least(self._code.sub(launch.tiles, first), launch.frame_count)

        def part(array: StridedArray, cycle: Integer) -> _Grid:
            start = self._offset(array.address, first, self._tile_bytes)
            start = self._offset(start, cycle, array.cycle_stride)
            return _Grid(start, array.row_stride, self._tile_bytes)

        def after(slots: _Grid, rows: Integer) -> _Grid:
            return slots._replace(address=self._offset(slots.address, rows, slots.row_stride))

        frames = _Grid(launch.frames, self._tile_bytes, launch.frame_stride)
        input_slots = after(frames, _INTEGER(FIRST_INPUT))
        state_slots = after(input_slots, inputs.rows)
        output_slots = after(state_slots, state.rows)
        next_slots = after(output_slots, outputs.rows)

        self._copy(part(state, _INTEGER(0)), state_slots, state.rows, tiles)
        with self._loop(launch.cycles) as cycle:
            self._copy(part(inputs, cycle), input_slots, inputs.rows, tiles)
            self._call_pieces(launch, tiles)
            self._copy(output_slots, part(outputs, cycle), outputs.rows, tiles)
            self._copy(next_slots, state_slots, state.rows, tiles)
        self._copy(state_slots, part(state, _INTEGER(0)), state.rows, tiles)

    def _call_pieces(self, launch: Launch, tiles: Integer) -> None:
        with self._loop(launch.piece_count) as number, self._loop(tiles) as tile:
            entry = self._offset(launch.pieces, number, _INTEGER(8))
            piece = self._code.load(self._code.inttoptr(entry, _PIECE.as_pointer().as_pointer()))
            self._code.call(piece, [self._offset(launch.frames, tile, launch.frame_stride)])

    def _copy(self, source: _Grid, target: _Grid, rows: Integer, tiles: Integer) -> None:
        code, last = self._code, self._code.sub(rows, _INTEGER(1))
        with self._loop(rows, step=_INTEGER(_ROWS_AT_ONCE)) as top:
            # Where the rows run out, the last is copied again.
            group = [self._least(code.add(top, _INTEGER(k)), last) for k in range(_ROWS_AT_ONCE)]
            with self._loop(tiles) as tile:
                for row in group:
                    vector = code.load(self._pointer(source, row, tile), align=1)
                    code.store(vector, self._pointer(target, row, tile), align=1)

    def _least(self, a: Integer, b: Integer) -> Integer:
        return self._code.select(self._code.icmp_signed("<", a, b), a, b)

    def _pointer(self, grid: _Grid, row: Integer, tile: Integer) -> ir.Value:
        start = self._offset(grid.address, row, grid.row_stride)
        address = self._offset(start, tile, grid.tile_stride)
        return self._code.inttoptr(address, self._vector.as_pointer())

    def _offset(self, address: Integer, index: Integer, stride: Integer) -> Integer:
        return self._code.add(address, self._code.mul(index, stride))

    @contextmanager
    def _loop(self, stop: Integer, step: Integer = None) -> Iterator[Integer]:
        """`for index in range(0, stop, step)` around the code that is built inside."""
        code, before = self._code, self._code.block
        test, body, after = (code.append_basic_block() for _ in range(3))
        code.branch(test)
        code.position_at_end(test)
        index = code.phi(_INTEGER)
        index.add_incoming(_INTEGER(0), before)
        code.cbranch(code.icmp_signed("<", index, stop), body, after)
        code.position_at_end(body)
        yield index
        index.add_incoming(code.add(index, step or _INTEGER(1)), code.block)
        code.branch(test)
        code.position_at_end(after)
