"""Equations written back as they were read, so that a user sees what `AB + C` was taken for."""

from collections.abc import Sequence

from nandnet.frontend.language import syntax
from nandnet.frontend.language.syntax import (
    Call,
    Expression,
    Name,
    Operation,
    Span,
)
from nandnet.support.trampoline import Task, run


def notes_on(module: syntax.Module) -> list[str]:
    """Each equation with every bracket written out, and the ones that are no outputs."""
    values = {
        line.targets[0].text: run(_bracketed(line.value, is_outermost=True))
        for line in module.body
        if isinstance(line, syntax.Assignment) and isinstance(line.targets[0], Name)
    }
    notes = [f"read as {name} = {value}" for name, value in values.items()]
    if len(values) > len(module.outputs):
        notes.append(f"to make every equation an output, write `output {', '.join(values)};`")
    return notes


def _canonical_form(node: syntax.Minterms) -> Expression:
    """`Σm(1, 2)` is an OR of minterms, and `ΠM(0, 3)` an AND of maxterms."""
    inner, outer = ("&", "|") if node.value else ("|", "&")
    terms = []
    for bits in node.bits_of(node.rows):
        pairs = zip(node.variables, bits, strict=True)
        literals = [x if bit == node.value else Operation(node.at, "~", (x,)) for x, bit in pairs]
        terms.append(_join(node.at, inner, literals))
    return _join(node.at, outer, terms or [syntax.Bit(node.at, 1 - node.value)])


def _join(at: Span, operator: str, operands: Sequence[Expression]) -> Expression:
    return Operation(at, operator, tuple(operands)) if len(operands) > 1 else operands[0]


def _bracketed(node: Expression, *, is_outermost: bool = False) -> Task[str]:
    parts = []
    match node:
        case Name():
            return node.text
        case syntax.Bit():
            return str(node.value)
        case syntax.Minterms(dont_cares=()):
            return (yield from _bracketed(_canonical_form(node), is_outermost=is_outermost))
        case syntax.Minterms():
            terms = yield from _bracketed(_canonical_form(node), is_outermost=True)
            text = f"{terms}, with don't-cares at {', '.join(map(str, node.dont_cares))}"
        case Operation(operator="~"):
            return f"~{(yield _bracketed(node.operands[0]))}"
        case Call():
            for _, value in node.arguments:
                parts.append((yield _bracketed(value, is_outermost=True)))
            return f"{node.callee.text.lower()}({', '.join(parts)})"
        case Operation():
            for operand in node.operands:
                parts.append((yield _bracketed(operand)))
            text = f" {node.operator} ".join(parts)
        case syntax.Ternary():
            for operand in (node.condition, node.if_true, node.if_false):
                parts.append((yield _bracketed(operand)))
            text = "{} ? {} : {}".format(*parts)
    return text if is_outermost else f"({text})"
