"""The kmap view: a Karnaugh map of each output, with the groups of a minimal sum ringed.

The first variables pick the row, and the last the column. Five or six take two or four maps.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import cycle, product
from typing import Literal

from nandnet.draw.cones import find_output
from nandnet.draw.picture import Box, Picture, around, plain, polyline
from nandnet.draw.style import FAINT, FIRING, INK, NEGATIVE, QUIET, shortened, text_width
from nandnet.ir import Netlist, Network
from nandnet.logic.functions.two_level import Cube, masks_of
from nandnet.logic.simplification import NamedFunction, named_functions
from nandnet.recovery import as_netlist
from nandnet.support.errors import NandnetError

MAX_VARIABLES, MAX_MAPS = 6, 16
_CELL, _GAP = 50, 64
_OVERHANG = 7
"""How far a ring that wraps round reaches out of the map."""
_COLOURS = (FIRING, NEGATIVE, "#00875a", "#a23ca0", "#b88a00", "#0e9bc4", "#d6336c", INK)


Filling = Literal["ones", "zeros", "unringed", "blank"]
"""Which cells are ringed, if any. A blank map has no values either."""


def karnaugh_picture(
    circuit: Netlist | Network, cone: str | None = None, *, filling: Filling = "ones"
) -> Picture:
    if not 0 < circuit.source_count <= MAX_VARIABLES:
        raise NandnetError(
            f"a Karnaugh map has 1 to {MAX_VARIABLES} variables,"
            f" and `{circuit.name}` has {circuit.source_count:,}"
        )
    chosen = circuit.sink_names if cone is None else find_output(circuit, cone)[0].bit_names
    if len(chosen) > MAX_MAPS:
        raise NandnetError(
            f"a picture has up to {MAX_MAPS} maps, and this would have {len(chosen):,}",
            hint="choose an output, or one bit of it, with --cone",
        )
    functions = [each for each in named_functions(as_netlist(circuit)) if each.name in chosen]
    picture, across = Picture(circuit.name), math.ceil(math.sqrt(2 * len(functions)))
    y = pitch = 0.0
    for number, function in enumerate(functions):
        if number and number % across == 0:
            y = picture.bounds.bottom + _GAP
        _add_function(picture, function, filling, pitch * (number % across), y)
        pitch = pitch or picture.bounds.right - picture.bounds.left + _GAP / 4
    return picture


def _add_function(
    picture: Picture, function: NamedFunction, filling: Filling, left: float, top: float
) -> None:
    names = [shortened(name, 16) for name in function.variables]
    outer, inner = names[:-4], names[-4:]
    down, across = inner[: len(inner) // 2], inner[len(inner) // 2 :]
    width, height = _CELL << len(across), _CELL << len(down)
    indent = max(_GAP, 30 + text_width(_joined(down), 15))
    for sheet in range(1 << len(outer)):
        x, y = left + (width + indent) * (sheet % 2), top + (height + 1.4 * _GAP) * (sheet // 2)
        frame = Box(x, y, x + width, y + height)
        rows = [(sheet << len(down) | row) << len(across) for row in _gray(down)]
        _add_cells(picture, function, filling, frame, rows, _gray(across))
        _add_headings(picture, frame, down, across)
        if outer:
            which = f"{_joined(outer)} = {sheet:0{len(outer)}b}"
            picture.text(x + width / 2, frame.bottom + 20, which, 15)
    _add_formula(
        picture, function, filling, left, frame.right, frame.bottom + 30 + 22 * bool(outer)
    )


def _add_formula(
    picture: Picture, function: NamedFunction, filling: Filling, left: float, right: float, y: float
) -> None:
    """Each term has the colour of its ring."""
    products = [*map(function.product_text, function.products)]
    terms = {"ones": products or ["0"], "zeros": function.sum_texts or ["1"]}.get(filling, [])
    sign = "+" if filling == "ones" else "·"
    lines = [plain(shortened(function.name, 32))]
    room = right - left - text_width(function.name, 17)
    for number, (term, colour) in enumerate(zip(terms, cycle(_COLOURS))):
        if number and room < text_width(term, 17):
            lines, room = [*lines, ""], right - left
        lines[-1] += f' {sign if number else "="} <font color="{colour}">{plain(term)}</font>'
        room -= text_width(f" + {term}", 17)
    for number, line in enumerate(lines):
        box = around((left + right) / 2, y + 24 * number, right - left - min(room, 0), 17)
        picture.node(box, label=f"<{line}>", fontsize=17, shape="none", style="")


def _add_cells(
    picture: Picture,
    function: NamedFunction,
    filling: Filling,
    frame: Box,
    rows: list[int],
    columns: list[int],
) -> None:
    """A cell's minterm is its row's number plus its column's."""
    marks = dict.fromkeys(function.minterms, "1") | dict.fromkeys(function.dont_cares, "x")
    faint = {"ones": "0", "zeros": "1"}.get(filling)
    cubes = {"ones": function.products, "zeros": function.sums}.get(filling, [])
    for (i, row), (j, column) in product(enumerate(rows), enumerate(columns)):
        x, y = frame.left + _CELL * (j + 0.5), frame.top + _CELL * (i + 0.5)
        mark = "" if filling == "blank" else marks.get(row + column, "0")
        box, ink = around(x, y, _CELL, _CELL), FAINT if mark == faint else INK
        picture.node(box, penwidth=1, color=QUIET, style="", label=mark, fontsize=19, fontcolor=ink)
        picture.text(x + 10, y + 10.5, str(row + column), 7.5, QUIET)
    for number, (cube, colour) in enumerate(zip(cubes, cycle(_COLOURS))):
        inset, low = 3 + 2.5 * (number % 3), len(columns) - 1
        widths = _spans(cube, columns, low, frame.left, inset)
        for xs, ys in product(widths, _spans(cube, rows, ~low, frame.top, inset)):
            _add_ring(picture, Box(xs[0], ys[0], xs[1], ys[1]), frame, colour)


def _spans(
    cube: Cube, codes: list[int], mask: int, origin: float, inset: float
) -> Iterator[tuple[float, float]]:
    """The stretches of an axis that a cube covers. `mask` has the variables of that axis."""
    fixed, ones = (bits & mask for bits in masks_of(cube))
    inside = [place for place, code in enumerate(codes) if code & fixed == ones]
    if inside == [0, 3]:
        yield origin - _OVERHANG, origin + _CELL - inset
        yield origin + 3 * _CELL + inset, origin + 4 * _CELL + _OVERHANG
    elif inside:
        yield origin + _CELL * inside[0] + inset, origin + _CELL * (inside[-1] + 1) - inset


def _add_ring(picture: Picture, box: Box, frame: Box, colour: str) -> None:
    """It is open on a side where it leaves the map, to go on at the opposite edge."""
    left, top, right, bottom = box
    corners = [(left, top), (right, top), (right, bottom), (left, bottom)]
    is_open = [top < frame.top, right > frame.right, bottom > frame.bottom, left < frame.left]
    if any(is_open):
        first = next(k for k in range(4) if is_open[k - 1] and not is_open[k])
        path = (2 * corners)[first : first + 5 - sum(is_open)]
    else:
        path = [middle := ((left + right) / 2, top), *corners[1:], corners[0], middle]
    picture.curve(polyline(path, radius=14), color=colour, penwidth=2.2)


def _add_headings(picture: Picture, frame: Box, down: list[str], across: list[str]) -> None:
    left, top, _, _ = frame
    for k, code in enumerate(_gray(across)):
        picture.text(left + _CELL * (k + 0.5), top - 16, f"{code:0{len(across)}b}", 14)
    for k, code in enumerate(_gray(down) if down else []):
        picture.text(left - 20, top + _CELL * (k + 0.5), f"{code:0{len(down)}b}", 14)
    picture.text(left - 22, top - 36, _joined(across), 15, align=-1)
    picture.text(left - 22, top - 8, _joined(down), 15, align=1)
    picture.curve(polyline([(left - 34, top - 34), (left, top)]), color=QUIET)


def _gray(variables: Sequence[str]) -> list[int]:
    return [k ^ k >> 1 for k in range(1 << len(variables))]


def _joined(names: Sequence[str]) -> str:
    return ("" if all(len(name) == 1 for name in names) else " ").join(names)
