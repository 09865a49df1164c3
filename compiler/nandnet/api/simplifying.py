"""`nandnet.simplify`."""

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
        free = f" + d({_listed(self.dont_cares)})" if self.dont_cares else ""
        lines = [
            f"{self.name}({_listed(self.variables)}) = Σm({_listed(self.minterms)}){free}",
            f"  sum of products  {self.sum_of_products}",
            f"  product of sums  {self.product_of_sums}",
            f"  one perceptron   {self._perceptron()}",
        ]
        if not self.is_exact:
            too_many = f"that takes ≤ {MAX_EXACT_VARIABLES} inputs"
            cause = "the search reached its limit" if self._is_small else too_many
            lines.append(f"  these may not be minimal: {cause}")
        return "\n".join(map(printable, lines))

    @property
    def _is_small(self) -> bool:
        return len(self.variables) <= MAX_EXACT_VARIABLES

    def _perceptron(self) -> str:
        if self.weights is None or self.bias is None:
            return "none: it is not linearly separable" if self._is_small else "none was found"
        return step_text([*self.weights, self.bias], self.variables)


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
    return {function.name: _simplified(function) for function in functions}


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
