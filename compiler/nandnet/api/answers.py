"""A student's answer as a netlist on the key's ports, read no further than its own folder."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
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
from nandnet.logic.cells.dont_cares import care_set, specified
from nandnet.logic.simplification import LETTER, variables_of
from nandnet.support.errors import NandnetError
from nandnet.support.files import read_text

_BARE_TERMS = re.compile(
    r"(?m)^[ \t]*(?:(\w+)[ \t]*=)?(?=[ \t]*([Σ∑Π∏]|\\sum|\\prod|[mM] *\( *\d|[mM]\d+))"
)
_ASSIGNED = re.compile(r"(?m)(?:^|;)\s*(\w+)\s*=")
_PREFIX = re.compile(r"(?i)\A(ans(wer)?\s*:|=)\s*")
"""A spreadsheet invites that `=`."""
_LAST_COMMA = re.compile(r"(?<==)([^=;\n]*),(?=\s*\w+\s*=(?!=)|\s*\Z)")
_WORKING = re.compile(r"(?m)^ *(\w+) *=.*(\n\s*(\1 *)?=.*)+")
"""Its lines may each repeat the `F` of `F =`."""
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def read_answer(answer: str | Path, key: Netlist) -> PublicNetlist:
    if isinstance(answer, Path):
        suffix = answer.suffix.lower()
        is_text = suffix == ".bool" or (suffix == ".txt" and not is_text_table(answer))
        if not is_text or parser.has_modules(Source("", text := read_text(answer))):
            return _netlist(answer)
        answer = text
    if not (answer := answer.strip()):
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
    text = _tidied(text, names, key.sink_names)
    others = [each for each in _spellings(names) if each not in (*names, *_ASSIGNED.findall(text))]

    def declaring(inputs: Iterable[str]) -> PublicNetlist:
        return _netlist(f"{text}\n;input {', '.join(inputs)}" if names else text)

    try:
        return declaring(names)
    except FalseStepError:
        raise
    except NandnetError:
        return declaring(names + others + _further_letters(text, {*names, *others}))


def _tidied(text: str, names: Sequence[str], sinks: Sequence[str]) -> str:
    """What students type, as equations. A list of terms gets the key's variables."""
    text = _LAST_COMMA.sub(r"\1;", _PREFIX.sub("", text))
    text = _WORKING.sub(lambda x: re.sub(rf"\n\s*{x[1]} *=", "\n=", x[0]), text)
    outputs = _spellings(sinks).keys() - _spellings(names).keys()
    if (label := re.fullmatch(r"(?s)(\w+)\s*(?::=?|==)(.+)", text)) and label[1] in outputs:
        text = f"{label[1]} = {label[2]}"
    if (turned := re.fullmatch(r"([^=]+)=\s*(\w+)", text)) and turned[2] in (*sinks, *outputs):
        text = f"{turned[2]} = {turned[1]}"
    if re.search(r"(?m)^\s*\w+\s*\([^\d()][^()]*\)\s*=", text):
        return text
    variables, listed = {*_spellings(names), *_ASSIGNED.findall(text)}, ", ".join(names)
    return _BARE_TERMS.sub(
        lambda x: x[0] if x[2] in variables else f"{x[1] or 'out'}({listed}) =", text
    )


def _further_letters(text: str, known: set[str]) -> list[str]:
    """Those that the text has when read alone, if it also has one of the key's."""
    with suppress(NandnetError):
        own = {*_netlist(text).source_names}
        if own & known and all(map(LETTER.fullmatch, own - known)):
            return sorted(own - known)
    return []


def _spellings(names: Iterable[str]) -> dict[str, str]:
    """Each name in the usual letter cases, unless two differ only in case, and with subscripts."""
    names = [*dict.fromkeys(names)]
    folded = [name.casefold() for name in names]
    clear = [name for name in names if folded.count(name.casefold()) == 1]
    return {
        case(form): x
        for x in clear
        for form in (x, x.translate(_SUBSCRIPTS), re.sub(r"(?<=[^\d_])(?=\d+$)", "_", x))
        for case in (str.lower, str.upper, str.capitalize)
    } | {x: x for x in names}


def completions(answer: PublicNetlist, key: Netlist) -> Iterator[Netlist]:
    """The answer under the key's names. Its own don't-cares are all 0, and then all 1."""
    has_cells = answer.design and answer.design.cells
    gates = proof.reference_gates(answer.design) if answer.design and has_cells else answer
    bits = [name.replace("[", "").replace("]", "") for name in key.source_names]
    inputs = _renaming([*(port.name for port in key.inputs), *bits], answer.inputs)
    outputs = _renaming([port.name for port in key.outputs], answer.outputs)
    if len({*outputs.values()}) < len(outputs):
        outputs = {name: name for name in outputs}
    care = specified(answer)
    for is_one in (False, True) if care else (False,):
        builder, buses = Builder(answer.name), dict[Port, Bus]()
        sources: list[int] = []
        for port in (replace(each, name=inputs[each.name]) for each in answer.inputs):
            sources += buses.setdefault(port, buses.get(port) or builder.input(port))
        sources += [wire for register in answer.registers for wire in builder.register(register)]
        values, cares = (builder.sinks_of(x, sources) for x in (gates, care or care_set(answer)))
        sinks = [builder.mux(*pair, is_one) for pair in zip(cares, values, strict=True)]
        renamed = tuple(replace(port, name=outputs[port.name]) for port in answer.outputs)
        builder.sinks_like(replace(answer, outputs=renamed), sinks)
        yield builder.finish()


def _renaming(names: Iterable[str], ports: Iterable[Port]) -> Mapping[str, str]:
    spellings = _spellings(names)
    return {x.name: spellings.get(x.name) or spellings.get(x.name.lower(), x.name) for x in ports}
