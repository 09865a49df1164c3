"""How a source was written: what a teacher wants to see again, and compiling ignores."""

from typing import NamedTuple

from nandnet.support.arrays import Bits


class Symbol(NamedTuple):
    """A part of a schematic. Nets 0 and 1 are the constants."""

    kind: str
    """`source`, `sink`, `constant`, `box`, or a gate such as `and`."""
    label: str
    """What is written on it or, for a gate, on the wire that it drives."""
    inputs: tuple[int, ...] = ()
    outputs: tuple[int, ...] = ()
    pins: tuple[str, ...] = ()
    """A box's names for its inputs, and then for its outputs."""


class Written(NamedTuple):
    symbols: tuple[Symbol, ...] = ()
    """The top module, if it is small."""
    declares_inputs: bool = True
    """If not, their order is an accident, and minterms are numbered as books do."""
    transitions: tuple[Bits, Bits] | None = None
    """Of a state table: each row's cube of sources, and which bits of the next state it gives."""
