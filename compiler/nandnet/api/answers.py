"""A student's answer as a netlist on the key's ports, read no further than its own folder."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from nandnet import proof
from nandnet.api.circuits import PublicNetlist
from nandnet.api.designs import as_design
from nandnet.api.loader import load_circuit
from nandnet.frontend.formats.text_table import is_text_table
from nandnet.frontend.language import parser
from nandnet.frontend.language.notes import FalseStepError
from nandnet.frontend.language.syntax import Source
from nandnet.ir import Builder, Bus, Netlist, Port
from nandnet.logic.cells.dont_cares import care_set
from nandnet.logic.simplification import LETTER, variables_of
from nandnet.support.errors import NandnetError
from nandnet.support.files import read_text

_BARE_TERMS = re.compile(
    r"(?m)^[ \t]*(?:(\w+)[ \t]*=)?(?=[ \t]*(?:[Σ∑Π∏]|\\sum|\\prod|[mM][ \t]*\( *\d))"
)


def read_answer(answer: str | Path, key: Netlist) -> PublicNetlist:
    if isinstance(answer, Path):
        suffix = answer.suffix.lower()
        is_text = suffix == ".bool" or (suffix == ".txt" and not is_text_table(answer))
        if not is_text or parser.has_modules(Source("", text := read_text(answer))):
            return _netlist(answer)
        answer = text
    if not (answer := answer.strip().removeprefix("=")):  # A spreadsheet invites that `=`.
        raise NandnetError("the answer is empty")
    if parser.has_modules(Source("", answer)):
        return _netlist(answer)
    return _equations(answer, key)


def _netlist(source: str | Path) -> PublicNetlist:
    return PublicNetlist.from_design(as_design(load_circuit(source)))


def _equations(text: str, key: Netlist) -> PublicNetlist:
    """The key's variables are declared for it: as they are, or else in any clear letter case.

    Failing that, it may have a letter that the key lacks, which then counts like any other input.
    """
    names = [name.replace("[", "").replace("]", "") for name in variables_of(key)]
    names = [*filter(str.isidentifier, names[key.state_bits :])]
    if not re.search(r"(?m)^\s*\w+\s*\([^\d()][^()]*\)\s*=", text):
        text = _BARE_TERMS.sub(lambda x: f"{x[1] or 'out'}({', '.join(names)}) =", text)
    if (turned := re.fullmatch(r"([^=]+)=\s*(\w+)", text)) and turned[2] in key.sink_names:
        text = f"{turned[2]} = {turned[1]}"
    assigned = re.findall(r"(?m)(?:^|;)\s*(\w+)\s*=", text)
    others = [each for each in _spellings(names) if each not in (*names, *assigned)]

    def declaring(inputs: Iterable[str]) -> PublicNetlist:
        return _netlist(f"{text}\n;input {', '.join(inputs)}" if names else text)

    try:
        return declaring(names)
    except FalseStepError:
        raise
    except NandnetError:
        return declaring(names + others + _further_letters(text, {*names, *others}))


def _further_letters(text: str, known: set[str]) -> list[str]:
    """Those that the text has when read alone, if it also has one of the key's."""
    with suppress(NandnetError):
        own = {*_netlist(text).source_names}
        if own & known and all(map(LETTER.fullmatch, own - known)):
            return sorted(own - known)
    return []


def _spellings(names: Iterable[str]) -> dict[str, str]:
    """Each name in the usual letter cases, unless two names differ only in case."""
    names = list(names)
    folded = [name.casefold() for name in names]
    clear = [name for name in names if folded.count(name.casefold()) == 1]
    return {case(x): x for x in clear for case in (str.lower, str.upper, str.capitalize)}


def completions(answer: PublicNetlist, key: Netlist) -> Iterator[Netlist]:
    """The answer under the key's names. Its own don't-cares are all 0, and then all 1."""
    has_cells = answer.design and answer.design.cells
    gates = proof.reference_gates(answer.design) if answer.design and has_cells else answer
    bits = [name.replace("[", "").replace("]", "") for name in key.source_names]
    inputs = _renaming([*(port.name for port in key.inputs), *bits], answer.inputs)
    outputs = _renaming([port.name for port in key.outputs], answer.outputs)
    if len({*outputs.values()}) < len(outputs):
        outputs = {name: name for name in outputs}
    for is_one in (False, True) if answer.care else (False,):
        builder, buses = Builder(answer.name), dict[Port, Bus]()
        sources: list[int] = []
        for port in (replace(each, name=inputs[each.name]) for each in answer.inputs):
            sources += buses.setdefault(port, buses.get(port) or builder.input(port))
        sources += [wire for register in answer.registers for wire in builder.register(register)]
        values, cares = (builder.sinks_of(each, sources) for each in (gates, care_set(answer)))
        sinks = [
            builder.mux(care, value, is_one) for care, value in zip(cares, values, strict=True)
        ]
        renamed = tuple(replace(port, name=outputs[port.name]) for port in answer.outputs)
        builder.sinks_like(replace(answer, outputs=renamed), sinks)
        yield builder.finish()


def _renaming(names: Iterable[str], ports: Iterable[Port]) -> Mapping[str, str]:
    names = [*dict.fromkeys(names)]
    spellings = _spellings(names)
    return {
        x.name: x.name if x.name in names else spellings.get(x.name.lower(), x.name) for x in ports
    }
