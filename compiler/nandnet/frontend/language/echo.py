"""Equations written back as they were read, so that a user sees what `AB + C` was taken for."""

from collections.abc import Mapping

from nandnet.frontend.language import syntax
from nandnet.frontend.language.syntax import Call, Expression, Name, Operation
from nandnet.support.errors import summarise
from nandnet.support.trampoline import Task, run

_LONGEST_ECHO = 400
_IN_MODULES = {"nand": "nand({}, {})", "nor": "nor({}, {})", "xnor": "xnor({}, {})"}
_IN_MODULES |= {"<->": "xnor({}, {})", "->": "~{} | {}"}
"""The operators of plain equations that a module spells otherwise."""


def notes_on(module: syntax.Module, *, is_typed: bool) -> list[str]:
    """Typed equations always get a note, and those of a file if a name was split.

    A short text is written back with every bracket. A long one gets a list of its products.
    """
    if len(module.name.at.source.text) > _LONGEST_ECHO:
        products = [f"{name} = {' & '.join(row)}" for name, row in module.products.items()]
        return [f"read as products: {summarise(products)}"] if products else []
    if not is_typed and not module.products:
        return []
    values = {
        line.targets[0].text: line.value
        for line in module.body
        if isinstance(line, syntax.Assignment) and isinstance(line.targets[0], Name)
    }
    notes = [
        f"read as {name} = {run(_bracketed(value, {}, is_outermost=True))}"
        for name, value in values.items()
        if not isinstance(value, syntax.Minterms)
    ]
    if is_typed and len(values) > len(module.outputs):
        notes.append(f"to make every equation an output, write `output {', '.join(values)};`")
    return notes


def as_code(node: Expression) -> str:
    """A formula as a module would have it."""
    return run(_bracketed(node, _IN_MODULES, is_outermost=True))


def _bracketed(
    node: Expression, spellings: Mapping[str, str], *, is_outermost: bool = False
) -> Task[str]:
    parts = []
    match node:
        case Name():
            return node.text
        case syntax.Bit():
            return str(node.value)
        case syntax.Minterms():
            rows, free = (", ".join(map(str, each)) for each in (node.rows, node.dont_cares))
            text = f"{'Σm' if node.value else 'ΠM'}({rows})" + f" + d({free})" * bool(free)
            is_outermost |= not free
        case Operation(operator="~"):
            return f"~{(yield _bracketed(node.operands[0], spellings))}"
        case Call():
            for _, value in node.arguments:
                parts.append((yield _bracketed(value, spellings, is_outermost=True)))
            return f"{node.callee.text.lower()}({', '.join(parts)})"
        case Operation():
            for operand in node.operands:
                parts.append((yield _bracketed(operand, spellings)))
            form = spellings.get(node.operator)
            text = form.format(*parts) if form else f" {node.operator} ".join(parts)
        case syntax.Ternary():
            for operand in (node.condition, node.if_true, node.if_false):
                parts.append((yield _bracketed(operand, spellings)))
            text = "{} ? {} : {}".format(*parts)
    return text if is_outermost else f"({text})"
