"""`nandnet.simplify` and `nandnet.equivalent_states`."""

import html
from collections.abc import Sequence
from dataclasses import dataclass

from nandnet.api.keywords import checks_keywords
from nandnet.api.loader import Circuit, as_written
from nandnet.api.tables import Row
from nandnet.logic.functions.separation import least_weights
from nandnet.logic.simplification import (
    MAX_EXACT_VARIABLES,
    NamedFunction,
    named_functions,
    step_text,
)
from nandnet.recovery import as_netlist
from nandnet.support.errors import NandnetError, printable

MAX_VARIABLES = 16


@dataclass(frozen=True)
class Derivation:
    """The steps to a minimal sum, and from there to two levels of one kind of gate."""

    prime_implicants: dict[str, list[int]]
    """Each with its minterms."""
    essential: list[str]
    minimal_covers: list[str]
    has_every_cover: bool
    nands: str
    nors: str

    def labelled(self) -> list[tuple[str, str]]:
        width = max(map(len, self.prime_implicants), default=0)
        primes = [f"{x:<{width}}  m({_listed(rows)})" for x, rows in self.prime_implicants.items()]
        rows = {
            "prime implicants": primes or ["none"],
            "essential": [_listed(self.essential) or "none"],
            "minimal covers": self.minimal_covers
            + ["and perhaps more"] * (not self.has_every_cover),
            "NANDs": [self.nands],
            "NORs": [self.nors],
        }
        return [
            (label * (not number), text)
            for label, texts in rows.items()
            for number, text in enumerate(texts)
        ]


@dataclass(frozen=True, repr=False)
class Simplified:
    """One output bit in the forms of a textbook."""

    name: str
    variables: tuple[str, ...]
    """The most significant first, as the terms are numbered."""
    minterms: list[int]
    maxterms: list[int]
    dont_cares: list[int]
    sum_of_products: str
    product_of_sums: str
    weights: list[int] | None
    """Of the one perceptron that computes it, if any does. It fires where w·x + bias > 0."""
    bias: int | None
    is_exact: bool
    """Whether the forms are known to be minimal, and the perceptron's weights the least."""
    steps: Derivation | None = None

    def __repr__(self) -> str:
        lines = [self._heading(), *(f"  {form:<16} {text}" for form, text in self._forms())]
        return "\n".join(map(printable, lines + [f"  {doubt}" for doubt in self._doubts()]))

    def _repr_html_(self) -> str:
        def cell(tag: str, text: str, columns: int = 1) -> str:
            look = f'colspan="{columns}" style="text-align: left"'
            return f"<{tag} {look}>{html.escape(printable(text))}</{tag}>"

        rows = [cell("th", self._heading(), 2)]
        rows += [cell("td", form) + cell("td", text) for form, text in self._forms()]
        rows += [cell("td", doubt, 2) for doubt in self._doubts()]
        return f"<table>{''.join(f'<tr>{row}</tr>' for row in rows)}</table>"

    def _heading(self) -> str:
        free = f" + d({_listed(self.dont_cares)})" if self.dont_cares else ""
        return f"{self.name}({_listed(self.variables)}) = Σm({_listed(self.minterms)}){free}"

    def _forms(self) -> list[tuple[str, str]]:
        return [
            ("sum of products", self.sum_of_products),
            ("product of sums", self.product_of_sums),
            ("one perceptron", self._perceptron()),
            *(self.steps.labelled() if self.steps else ()),
        ]

    def _doubts(self) -> list[str]:
        too_many = f"that takes ≤ {MAX_EXACT_VARIABLES} inputs"
        cause = "the search reached its limit" if self._is_small else too_many
        return [] if self.is_exact else [f"these may not be minimal: {cause}"]

    @property
    def _is_small(self) -> bool:
        return len(self.variables) <= MAX_EXACT_VARIABLES

    def _perceptron(self) -> str:
        if self.weights is None or self.bias is None:
            return "none: it is not linearly separable" if self._is_small else "none was found"
        return step_text([*self.weights, self.bias], self.variables)


class _Outputs(dict[str, Simplified]):
    def _repr_html_(self) -> str:
        return "".join(each._repr_html_() for each in self.values())


@checks_keywords()
def simplify(circuit: Circuit, *, steps: bool = False) -> dict[str, Simplified]:
    """Each bit of the outputs and of the next state, by name, as simple as its don't-cares allow.

    The circuit is a Network, a Netlist, a `pathlib.Path`, or `.bool` text. `steps` adds the prime
    implicants, every minimal cover, and the forms in NANDs and in NORs.
    """
    circuit = as_written(circuit)
    if circuit.source_count > (limit := MAX_EXACT_VARIABLES if steps else MAX_VARIABLES):
        raise NandnetError(
            f"`{circuit.name}` has {circuit.source_count:,} variables,"
            f" and the limit for {'the steps' if steps else 'two-level forms'} is {limit}"
        )
    functions = named_functions(as_netlist(circuit))
    return _Outputs((function.name, _simplified(function, steps)) for function in functions)


@checks_keywords()
def equivalent_states(circuit: Circuit) -> list[list[str]]:
    """The groups of states that no sequence of inputs tells apart, named as in the state table.

    States are parted by their outputs, and then by the groups that they lead to, until no group
    splits. A don't-care equals only another don't-care.
    """
    circuit = as_written(circuit)
    if not (count := len(circuit.registers)):
        raise NandnetError(f"`{circuit.name}` has no registers, so it has no states")
    table, moves = circuit.table(), dict[Row, list[tuple[Row, Row]]]()
    split = len(table.inputs)
    for row in table:
        moves.setdefault(row[:count], []).append((row[split : split + count], row[split + count :]))
    groups = [list(moves)]
    while True:
        number = {state: k for k, group in enumerate(groups) for state in group}
        finer: dict[object, list[Row]] = {}
        for state, steps in moves.items():
            behaviour = tuple((number.get(following), outputs) for following, outputs in steps)
            finer.setdefault((number[state], behaviour), []).append(state)
        if len(finer) == len(groups):
            return [[",".join(map(str, state)) for state in x] for x in groups if len(x) > 1]
        groups = list(finer.values())


def _derivation(function: NamedFunction) -> Derivation:
    text, (covers, is_all) = function.product_text, function.minimal_covers()
    return Derivation(
        prime_implicants={text(x): function.numbers(rows) for x, rows in function.primes.items()},
        essential=[*map(text, function.essential_primes)],
        minimal_covers=[*map(function.cover_text, covers)],
        has_every_cover=is_all,
        nands=function.in_nands,
        nors=function.in_nors,
    )


def _simplified(function: NamedFunction, steps: bool) -> Simplified:
    found = least_weights(function.rows, len(function.variables))
    return Simplified(
        name=function.name,
        variables=function.variables,
        minterms=function.minterms,
        maxterms=function.maxterms,
        dont_cares=function.dont_cares,
        sum_of_products=function.sum_of_products,
        product_of_sums=function.product_of_sums,
        weights=found[0][::-1] if found else None,
        bias=found[1] if found else None,
        is_exact=function.is_exact,
        steps=_derivation(function) if steps else None,
    )


def _listed(items: Sequence[object]) -> str:
    return ", ".join(map(str, items))
