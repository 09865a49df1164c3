"""The size and the shape of a formula as it was written, which is what a teacher marks.

A run of ANDs or of ORs is one gate, however it is bracketed, and so is such a gate with a NOT over
it. Each complemented signal has one inverter.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from nandnet.ir import TRUE, Symbol


class FormSize(NamedTuple):
    terms: int
    literals: int


class WrittenForm:
    def __init__(self, symbols: Sequence[Symbol]) -> None:
        """The symbols must be gates, with no box."""
        self.sinks = [each.inputs[0] for each in symbols if each.kind == "sink"]
        self._gates = {x.outputs[0]: (x.kind, x.inputs) for x in symbols if x.inputs and x.outputs}
        readers = Counter(net for each in symbols for net in each.inputs)
        for net in [*self._gates]:
            while net in self._gates and self._absorb(net, readers):
                pass

    @property
    def gates(self) -> int:
        return len(self._gates)

    @property
    def literals(self) -> int:
        operands = [
            x for net, (_, xs) in self._gates.items() if not self._is_literal(net) for x in xs
        ]
        return sum(map(self._is_literal, operands + self.sinks))

    def terms(self, net: int, outer: str) -> int:
        """The operands of the last gate, unless it is a single term of the form `outer`."""
        if size := self.two_level(net, outer):
            return size.terms
        return len(self._gates[net][1])

    def has_only(self, kind: str) -> bool:
        """An inverter is a NAND or a NOR of one input."""
        return all(each in (kind, "not") for each, _ in self._gates.values())

    def two_level(self, net: int, outer: str) -> FormSize | None:
        """Of a sum of products if `outer` is "or", and of a product of sums if it is "and"."""
        if net <= TRUE:
            return FormSize(int(net == (outer == "or")), 0)
        terms = [
            self._operands(x, "and" if outer == "or" else "or") for x in self._operands(net, outer)
        ]
        literals = [each for term in terms for each in term]
        return FormSize(len(terms), len(literals)) if all(map(self._is_literal, literals)) else None

    def _operands(self, net: int, kind: str) -> Sequence[int]:
        found, operands = self._gates.get(net, ("", ()))
        return operands if found == kind else [net]

    def _is_literal(self, net: int) -> bool:
        kind, (source, *_) = self._gates.get(net, ("not", (net,)))
        return kind == "not" and source > TRUE and source not in self._gates

    def _absorb(self, net: int, readers: Counter[int]) -> bool:
        """Take in one gate that only this one reads, if the two make one."""
        kind, operands = self._gates[net]
        for place, operand in enumerate(operands):
            inner, more = self._gates.get(operand, ("", ()))
            if (
                inner in ("and", "or")
                and kind in (inner, f"n{inner}", "not")
                and readers[operand] == 1
            ):
                merged = (*operands[:place], *more, *operands[place + 1 :])
                self._gates[net] = f"n{inner}" if kind == "not" else kind, merged
                del self._gates[operand]
                return True
        return False
