"""`nandnet.mark`: many answers against one key.

The answers are marked in another process, which is ended and replaced if one takes too long.
"""

import multiprocessing
import signal
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, get_args

from nandnet.api.answers import completions, read_answer
from nandnet.api.circuits import PublicNetlist
from nandnet.api.designs import as_design
from nandnet.api.keywords import checks_keywords
from nandnet.api.loader import Circuit, load_circuit
from nandnet.api.proofs import verify
from nandnet.frontend.language.equations import CLAIM_OUTPUTS
from nandnet.frontend.language.notes import FalseStepError
from nandnet.ir import Netlist, Port, Symbol
from nandnet.logic.simplification import MAX_EXACT_VARIABLES, named_functions
from nandnet.logic.written_form import FormSize, WrittenForm
from nandnet.proof import Counterexample, Unknown
from nandnet.support import progress
from nandnet.support.errors import NandnetError, counted
from nandnet.support.files import confined_to, record_input

Requirement = Literal["sop", "pos", "nand", "nor"]
DEFAULT_TIMEOUT = 10.0

_FORMS = {"sop": ("or", "sum of products"), "pos": ("and", "product of sums")}
_LONGEST_WAIT = 1e6


@dataclass(frozen=True, kw_only=True)
class Mark:
    verdict: Literal["right", "wrong", "unreadable", "undecided"]
    read_as: str = ""
    fails_on: tuple[Mapping[str, int], ...] = ()
    """The inputs of each cycle, up to one in which it differs from the key."""
    reason: str = ""
    terms: int | None = None
    literals: int | None = None
    gates: int | None = None

    def __bool__(self) -> bool:
        return self.verdict == "right"


@dataclass(frozen=True)
class _Key:
    netlist: PublicNetlist
    file: Path | None
    require: Requirement | None
    least: Mapping[str, FormSize]
    """If a minimal form is required, its size for each output bit."""
    timeout: float


@checks_keywords()
def mark(
    key: Circuit,
    answers: Iterable[str | Path],
    *,
    require: Requirement | None = None,
    timeout: float = DEFAULT_TIMEOUT,
) -> list[Mark]:
    """A `Mark` for each answer, as `.bool` text or a `pathlib.Path`. Only a right one is true.

    The key is given as to `verify`. `require` asks for a minimal "sop" or "pos", or for only "nand"
    or "nor" gates. `timeout` is the seconds that each answer may take.
    """
    return mark_against(
        load_circuit(key), key if isinstance(key, Path) else None, answers, require, timeout
    )


def mark_against(
    circuit: Circuit,
    file: Path | None,
    answers: Iterable[str | Path],
    require: Requirement | None,
    timeout: float,
) -> list[Mark]:
    """No answer may import the key's `file`."""
    if require not in (None, *get_args(Requirement)):
        raise NandnetError(f"`require` is one of {', '.join(get_args(Requirement))}")
    if not timeout > 0:
        raise NandnetError(f"the timeout is {timeout}, and must be a number of seconds above 0")
    answers = [answers] if isinstance(answers, str | Path) else list(answers)
    for path in (each for each in answers if isinstance(each, Path)):
        record_input(path)
    netlist = PublicNetlist.from_design(as_design(load_circuit(circuit)))
    key = _Key(netlist, file and file.resolve(), require, _least(netlist, require), timeout)
    distinct = [*dict.fromkeys(answers)]
    marks = dict(zip(distinct, _in_a_worker(key, distinct), strict=True))
    return [marks[answer] for answer in answers]


def _least(key: Netlist, require: Requirement | None) -> dict[str, FormSize]:
    if require not in _FORMS:
        return {}
    is_small = key.source_count <= MAX_EXACT_VARIABLES and not key.registers
    if not is_small or not all(each.is_exact for each in named_functions(key)):
        raise NandnetError(
            f"the minimal forms of `{key.name}` are not known",
            hint=f"they are found for up to {MAX_EXACT_VARIABLES} inputs, with no registers",
        )
    covers = {x.name: x.products if require == "sop" else x.sums for x in named_functions(key)}
    return {name: FormSize(len(cubes), sum(map(len, cubes))) for name, cubes in covers.items()}


def _in_a_worker(key: _Key, answers: Sequence[str | Path]) -> Iterator[Mark]:
    done = 0
    with progress.task("marking", len(answers)) as advance:
        while done < len(answers):
            with multiprocessing.Pool(1, _start_worker, [key]) as pool:
                results = pool.imap(_mark_in_worker, answers[done:])
                is_stuck = False
                while done < len(answers) and not is_stuck:
                    try:
                        yield results.next(min(key.timeout, _LONGEST_WAIT))
                    except multiprocessing.TimeoutError:
                        is_stuck = True
                        yield Mark(verdict="unreadable", reason=f"it took over {key.timeout:g} s")
                    done += 1
                    advance(1)


_worker_key: _Key


def _start_worker(key: _Key) -> None:
    """Ctrl-C is left to the parent, which must be able to end this process at any point."""
    global _worker_key
    _worker_key = key
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)


def _mark_in_worker(answer: str | Path) -> Mark:
    key, inputs = _worker_key, set[Path]()
    try:
        folders = [answer.parent] if isinstance(answer, Path) else []
        with progress.watched_by(None), confined_to(folders, inputs):
            netlist = read_answer(answer, key.netlist)
            if key.file in inputs and key.file != Path(answer).absolute():
                raise NandnetError("it reads the key")
            return _mark(netlist, key)
    except FalseStepError as error:
        return Mark(verdict="wrong", reason=error.message)
    except NandnetError as error:
        return Mark(verdict="unreadable", reason=" ".join(error.message.split()))
    except Exception as error:  # Not even a bug may cost the class its marks.
        return Mark(verdict="unreadable", reason=f"nandnet failed on it: {error!r}")


def _mark(answer: PublicNetlist, key: _Key) -> Mark:
    """Working such as `xy + xy' = x` is marked by its last side, and must hold."""
    readings = [x.removeprefix("read as ") for x in answer.notes if x.startswith("read as ")]
    symbols, false_working = answer.written.symbols, None
    if tuple(answer.sink_names) == CLAIM_OUTPUTS and len(key.netlist.outputs) == 1:
        false_working = not verify(answer, timeout=key.timeout / 4)
        answer = replace(
            answer, outputs=(Port("out"),), output_wires=answer.output_wires[1:2], care=None
        )
        readings, symbols = [x for x in readings if x.startswith("RHS")], _last_side(symbols)
    is_gates = symbols and all(each.kind != "box" for each in symbols)
    form = WrittenForm(symbols) if is_gates else None
    netlists = [*completions(answer, key.netlist)]
    found = Mark(verdict="right", read_as="; ".join(readings) or _described(netlists[0]))
    if form:
        outer = "and" if key.require == "pos" else "or"
        terms = sum(form.terms(net, outer) for net in form.sinks)
        found = replace(found, terms=terms, literals=form.literals, gates=form.gates)
    for netlist in netlists:
        verdict = verify(key.netlist, netlist, timeout=key.timeout / 2)
        if isinstance(verdict, Unknown):
            return replace(found, verdict="undecided", reason=verdict.reason)
        if isinstance(verdict, Counterexample):
            wanted = " ".join(f"{name}={value}" for name, value in verdict.a.outputs.items())
            trace = tuple({**a, **b} for a, b in zip(verdict.a.trace, verdict.b.trace, strict=True))
            return replace(found, verdict="wrong", fails_on=trace, reason=f"the key has {wanted}")
    fault = "its working is false" if false_working else _unmet(key, form, netlist.sink_names)
    return (
        replace(found, verdict="wrong", reason=f"the function is right, but {fault}")
        if fault
        else found
    )


def _last_side(symbols: Sequence[Symbol]) -> tuple[Symbol, ...]:
    """Of a claim's schematic, only what its right side needs."""
    kept = [[each for each in symbols if each.kind == "sink"][1]]
    drivers = {net: each for each in symbols for net in each.outputs}
    for symbol in kept:
        kept += [drivers[x] for x in {*symbol.inputs} if x in drivers and drivers[x] not in kept]
    return tuple(kept)


def _described(answer: Netlist) -> str:
    """What has no formula to show: a list of terms, a module, or a file in another format."""
    if answer.source_count <= MAX_EXACT_VARIABLES and answer.sink_count == 1:
        (function,) = named_functions(answer)
        rows = ", ".join(map(str, function.minterms))
        return f"{function.name}({', '.join(function.variables)}) = Σm({rows})"
    inputs, outputs = (", ".join(map(str, side)) for side in (answer.inputs, answer.outputs))
    return f"{answer.name}({inputs}) -> ({outputs})"


def _unmet(key: _Key, form: WrittenForm | None, names: Sequence[str]) -> str | None:
    if key.require is None:
        return None
    if form is None:
        return "only a formula can show its form"
    if key.require not in _FORMS:
        return (
            None
            if form.has_only(key.require)
            else f"it has other gates than {key.require.upper()}s"
        )
    outer, words = _FORMS[key.require]
    for name, net in zip(names, form.sinks, strict=True):
        least = key.least.get(name) or key.least[key.netlist.sink_names[names.index(name)]]
        if (size := form.two_level(net, outer)) is None:
            return f"it is not a {words}"
        if size > least:
            enough = f"{counted(least.terms, 'term')} and {counted(least.literals, 'literal')}"
            return f"the minimal {words}{f' for `{name}`' * (len(names) > 1)} has {enough}"
    return None
