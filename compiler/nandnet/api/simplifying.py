"""`nandnet.simplify`."""

import html
from collections.abc import Sequence
from dataclasses import dataclass

from nandnet.api.keywords import checks_keywords
from nandnet.api.loader import Circuit, as_written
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

    def __repr__(self) -> str:
        lines = [self._heading(), *(f"  {form:<16} {text}" for form, text in self._forms().items())]
        return "\n".join(map(printable, lines + [f"  {doubt}" for doubt in self._doubts()]))

    def _repr_html_(self) -> str:
        def cell(tag: str, text: str, columns: int = 1) -> str:
            look = f'colspan="{columns}" style="text-align: left"'
            return f"<{tag} {look}>{html.escape(printable(text))}</{tag}>"

        rows = [cell("th", self._heading(), 2)]
        rows += [cell("td", form) + cell("td", text) for form, text in self._forms().items()]
        rows += [cell("td", doubt, 2) for doubt in self._doubts()]
        return f"<table>{''.join(f'<tr>{row}</tr>' for row in rows)}</table>"

    def _heading(self) -> str:
        free = f" + d({_listed(self.dont_cares)})" if self.dont_cares else ""
        return f"{self.name}({_listed(self.variables)}) = Σm({_listed(self.minterms)}){free}"

    def _forms(self) -> dict[str, str]:
        return {
            "sum of products": self.sum_of_products,
            "product of sums": self.product_of_sums,
            "one perceptron": self._perceptron(),
        }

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
def simplify(circuit: Circuit) -> dict[str, Simplified]:
    """Each bit of the outputs and of the next state, by name, as simple as its don't-cares allow.

    The circuit is a Network, a Netlist, a `pathlib.Path`, or `.bool` text.
    """
    circuit = as_written(circuit)
    if circuit.source_count > MAX_VARIABLES:
        raise NandnetError(
            f"`{circuit.name}` has {circuit.source_count:,} variables,"
            f" and the limit for two-level forms is {MAX_VARIABLES}"
        )
    functions = named_functions(as_netlist(circuit))
    return _Outputs((function.name, _simplified(function)) for function in functions)


def _simplified(function: NamedFunction) -> Simplified:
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
    )


def _listed(items: Sequence[object]) -> str:
    return ", ".join(map(str, items))
