"""A timing diagram: a lane for each signal of a run, and a column for each cycle."""

from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

from nandnet.draw.picture import Picture, Point, around, plain, polyline
from nandnet.draw.style import FAINT, FIRING, INK, PAPER, QUIET, shortened, text_width
from nandnet.ir import Port
from nandnet.support.errors import NandnetError
from nandnet.support.files import PathLike, replacing

MAX_CYCLES, MAX_LANES = 128, 48
SUFFIXES = (".svg", ".png", ".pdf")
_HIGH, _PITCH, _SLOPE, _SIZE = 22, 42, 4, 14

Lane = tuple[Port, Sequence[object], bool]
"""A port, its value in each cycle, and whether it is an input."""


def draw_timing(title: str, lanes: Sequence[Lane], path: PathLike, *, is_clocked: bool) -> None:
    """The clock rises as each cycle begins."""
    if (suffix := Path(path).suffix.lower()) not in SUFFIXES:
        raise NandnetError(f"a timing diagram's name must end in {' or '.join(SUFFIXES)}")
    if not 0 < len(lanes) <= MAX_LANES or not 0 < (cycles := len(lanes[0][1])) <= MAX_CYCLES:
        raise NandnetError(
            f"a timing diagram has 1 to {MAX_CYCLES} cycles and 1 to {MAX_LANES} signals",
            hint="choose some with --cycles and --show, or write the waveforms with --vcd",
        )
    texts = [
        [shortened(f"{x:.3g}" if isinstance(x, float) else str(x), 20) for x in values]
        for _, values, _ in lanes
    ]
    width = max(44, *(text_width(text, _SIZE) + 4 * _SLOPE for each in texts for text in each))
    picture, bottom = Picture(title), _PITCH * (len(lanes) + is_clocked) - 12
    for cycle in range(cycles + 1):
        rule = polyline([(cycle * width, -8), (cycle * width, bottom)])
        picture.curve(rule, color=FAINT, penwidth=0.6, style="dashed")
        picture.text((cycle + 0.5) * width, -18, str(cycle) * (cycle < cycles), 11, QUIET)
    if is_clocked:
        _add_lane(picture, "clock", ["1", "0"] * cycles, True, 0, width / 2, QUIET)
    for row, ((port, _, is_input), values) in enumerate(zip(lanes, texts, strict=True), is_clocked):
        is_bit, colour = port.width == 1 and {*values} <= {"0", "1"}, INK if is_input else FIRING
        _add_lane(picture, port.name, values, is_bit, row * _PITCH, width, colour)
    with replacing(path) as scratch:
        scratch.write_bytes(picture.render(suffix[1:]))


def _add_lane(
    picture: Picture, name: str, values: list[str], is_bit: bool, top: float, width: float, ink: str
) -> None:
    """A bit is a level. Anything else is a band, pinched where its value changes."""
    middle, low, left = top + _HIGH / 2, top + _HIGH, 0.0
    picture.text(-12, middle, shortened(name, 24), _SIZE + 1, ink, align=1)
    trace: list[Point] = []
    for value, run in groupby(values):
        right = left + width * len([*run])
        if is_bit:
            trace += [(left, level := top if value == "1" else low), (right, level)]
        else:
            trace += [(left, middle), (left + _SLOPE, top), (right - _SLOPE, top)]
            box = around((left + right) / 2, middle, text_width(value, _SIZE), _HIGH - 4)
            picture.block(box, PAPER, label=plain(value), fontsize=_SIZE, fontcolor=ink)
        left = right
    if not is_bit:
        trace += [(left, middle), *((x, top + low - y) for x, y in reversed(trace))]
    picture.curve(polyline(trace), color=ink, penwidth=1.8)
