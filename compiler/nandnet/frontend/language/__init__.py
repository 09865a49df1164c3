"""The .bool language: text to netlist.

    text ─parser─▶ syntax ─elaborate─▶ plans ─wiring─▶ netlist

Plain equations become a module first, so there is one meaning for both halves of the language.
"""

import operator
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from nandnet.frontend.language import equations, parser, syntax
from nandnet.frontend.language.elaborate import elaborate
from nandnet.frontend.language.program import MAX_SOURCE_BYTES, Program, load, read_source
from nandnet.frontend.language.source import Source
from nandnet.frontend.language.values import Sized
from nandnet.frontend.language.wiring import wire_up
from nandnet.ir import Netlist, summarise
from nandnet.support.errors import Location, NandnetError, did_you_mean

__all__ = ["parse", "read"]

_LONGEST_ECHO = 400
_FILE_NAME = re.compile(r"[^\n=&|+^#]*\.(bool|aig|aag|blif|bench|pla|txt|csv|s?v|npz)", re.I)


def parse(text: str, *, top: str | None, params: Mapping[str, int]) -> Iterator[Netlist]:
    """The netlist as written, and then, if it differs, the same with shallow carries."""
    if len(text) > MAX_SOURCE_BYTES:
        raise NandnetError(
            f"this text has {len(text):,} characters, and the limit is {MAX_SOURCE_BYTES:,}"
        )
    if _FILE_NAME.fullmatch(text.strip()):
        raise NandnetError(
            f"`{text.strip()}` looks like the name of a file, not like a circuit",
            hint="give a file to `nandnet.compile_file` or `nandnet.read`,"
            " or to a command without -e",
        )
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    return _forms(Source("<text>", text), None, top, params)


def read(path: Path, *, top: str | None, params: Mapping[str, int]) -> Iterator[Netlist]:
    """What `parse` gives for the text of a file."""
    return _forms(read_source(path), path, top, params)


def _forms(
    source: Source, path: Path | None, top: str | None, params: Mapping[str, int]
) -> Iterator[Netlist]:
    notes = []
    if parser.has_modules(source):
        program = load(source, path)
        module = _top_module(program, source, top)
        prefix = f"{module.name.text}."
    else:
        if top or params:
            raise NandnetError(
                f"plain equations have no {'modules' if top else 'parameters'} to choose",
                Location(source.file),
            )
        module = equations.to_module(source, path.stem if path else "circuit")
        program, prefix = Program(), ""
        if path is None and len(source.text) <= _LONGEST_ECHO:
            notes = equations.echo(module)
    plan = elaborate(program, module, _checked(params, module))
    plan.notes |= dict.fromkeys(notes)
    netlist, has_other_form = wire_up(plan, prefix, shallow=False)
    yield netlist
    if has_other_form:
        yield wire_up(plan, prefix, shallow=True)[0]


def _top_module(program: Program, source: Source, top: str | None) -> syntax.Module:
    names = list(program.modules)
    listing = f"the modules are {summarise(names)}" if names else None
    if top is None:
        own = [module for module in program.modules.values() if module.name.at.source is source]
        if not own:
            hint = listing and f"choose an imported one with --top: {listing}"
            raise NandnetError("there is no module here", Location(source.file), hint)
        return own[-1]
    if top not in program.modules:
        hint = did_you_mean(top, names) or listing
        raise NandnetError(f"there is no module `{top}`", Location(source.file), hint)
    return program.modules[top]


def _checked(params: Mapping[str, int], module: syntax.Module) -> dict[str, int]:
    """A value takes the width of the default that it replaces, if that has one and it fits."""
    defaults = {name.text: default for name, default in module.parameters}
    names, checked = list(defaults), {}
    for name, value in params.items():
        if name not in names:
            listing = f"its parameters are {summarise(names)}" if names else None
            raise module.name.at.error(
                f"`{module.name.text}` has no parameter `{name}`",
                did_you_mean(str(name), names) or listing,
            )
        try:
            number = operator.index(value)
        except TypeError:
            raise NandnetError(f"the parameter `{name}` is {value!r}, not a whole number") from None
        default = defaults[name]
        width = default.width if isinstance(default, syntax.Number) else None
        checked[name] = Sized(number, width) if width and 0 <= number < 2**width else number
    return checked
