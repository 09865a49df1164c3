"""The .bool language: from text to a design. Read the files in this order.

Parsing
    grammar.lark, syntax    the grammar, and the tree that it gives
    typography, tokens,     what is settled before the parser: LaTeX, ends of statements,
    textbook, equalities,   overbars and lists of terms, what each `=` means,
    products                and whether `AB` is one name
    parser, nodes           running Lark, and its errors; the node for each rule
    equations               plain equations become a module, so both halves have one meaning
    imports                 the modules of other files
    neurons                 neuron equations, which become a network at once
Elaboration
    bits, operands          what an expression can be: bits with a range, a number, or a list
    modules                 a module as steps on numbered bits
    scopes                  what names stand for, and how statements come in any order
    statements, expressions the walk over the tree, which makes the steps
    bitwise, arithmetic,    what each operator and function means
    arrays, built_ins
Results
    instances               the steps of every call, as one design
    symbols                 the steps as a schematic, for the source view
    notes                   the equations as they were read, and the check of each `=` in a chain

This file runs those stages.
"""

import operator
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from nandnet.frontend.language import equations, neurons, parser, syntax
from nandnet.frontend.language.imports import MAX_SOURCE_BYTES, Importer, Load, read_source
from nandnet.frontend.language.instances import assertions_of, design_of
from nandnet.frontend.language.notes import differences, notes_on
from nandnet.frontend.language.operands import Sized
from nandnet.frontend.language.statements import elaborate
from nandnet.frontend.language.symbols import symbols_of
from nandnet.frontend.language.syntax import Source
from nandnet.ir import ASSERTIONS_LEFT_OUT, Assertions, Design, Network, Written
from nandnet.support.errors import Location, NandnetError, did_you_mean, summarise
from nandnet.support.trampoline import run


def parse(
    text: str, *, top: str | None, params: Mapping[str, Any], load: Load | None = None
) -> Design | Network:
    """Neuron equations give a network. `load` reads what is imported and has no gates in .bool."""
    if len(text) > MAX_SOURCE_BYTES:
        raise NandnetError(
            f"this text has {len(text):,} characters, and the limit is {MAX_SOURCE_BYTES:,}"
        )
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    return _design(Source("<text>", text), None, top, params, load)


def read(
    path: Path, *, top: str | None, params: Mapping[str, Any], load: Load | None = None
) -> Design | Network:
    """What `parse` gives for the text of a file."""
    return _design(read_source(path), path, top, params, load)


def _design(
    source: Source, path: Path | None, top: str | None, params: Mapping[str, Any], load: Load | None
) -> Design | Network:
    notes, importer = [], Importer(load)
    if parser.has_modules(source):
        run(importer.add(source, path))
        module = _top_module(importer.modules, source, top)
        prefix = f"{module.name.text}."
        for name, each in importer.modules.items():
            if each.products or each.steps:
                notes += [f"{name}: {note}" for note in notes_on(each, is_typed=False)]
    else:
        if top or params:
            raise NandnetError(
                f"plain equations have no {'modules' if top else 'parameters'} to choose",
                Location(source.file),
            )
        name = path.stem if path else "circuit"
        if parser.has_neurons(source):
            return neurons.to_network(source, name)
        module = equations.to_module(source, name)
        prefix = ""
        notes = notes_on(module, is_typed=path is None)
    elaborated = elaborate(importer.modules, importer.constants, module, _checked(params, module))
    elaborated.notes |= dict.fromkeys(notes)
    design = design_of(elaborated, prefix)
    if any(note.endswith(ASSERTIONS_LEFT_OUT) for note in design.notes):
        design = replace(design, read_assertions=partial(_as_given, assertions_of(elaborated)))
    written = Written(symbols_of(elaborated), module.declares_inputs)
    return replace(design, written=written, working=differences(module) if module.steps else None)


def _as_given(assertions: Assertions) -> Assertions:
    """Unlike a closure, this lets a design be pickled."""
    return assertions


def _top_module(
    modules: Mapping[str, syntax.Module], source: Source, top: str | None
) -> syntax.Module:
    names = list(modules)
    listing = f"the modules are {summarise(names)}" if names else None
    if top is None:
        own = [
            module
            for module in modules.values()
            if module.name.at.source is source and not module.imported
        ]
        if not own:
            hint = listing and f"choose an imported one with --top: {listing}"
            raise NandnetError("there is no module here", Location(source.file), hint)
        return own[-1]
    if top not in modules:
        hint = did_you_mean(top, names) or listing
        raise NandnetError(f"there is no module `{top}`", Location(source.file), hint)
    return modules[top]


def _checked(params: Mapping[str, Any], module: syntax.Module) -> dict[str, int]:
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
