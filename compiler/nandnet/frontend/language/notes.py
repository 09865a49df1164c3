"""What a user is told of plain equations: how they were read, and which step of working is false.

Working is a chain such as `F = xy + xy' = x(y + y') = x`.
"""

from collections.abc import Mapping
from dataclasses import replace

from nandnet.frontend.language import syntax
from nandnet.frontend.language.instances import design_of
from nandnet.frontend.language.statements import elaborate
from nandnet.frontend.language.syntax import Call, Expression, Name, Operation
from nandnet.ir import FALSE, Netlist
from nandnet.logic.budget import UNLIMITED
from nandnet.logic.cells.dont_cares import masked, with_care
from nandnet.logic.cells.synthesis import synthesise
from nandnet.logic.graphs.aig import Aig
from nandnet.logic.sat.cadical import Answer, Solver
from nandnet.support.errors import NandnetError, summarise
from nandnet.support.trampoline import Task, gather, run

_MOST_CONFLICTS = 200_000
"""For each step: some seconds, where a step that a person wrote takes a handful."""
_LONGEST_ECHO = 400
_IN_MODULES = {"nand": "nand({}, {})", "nor": "nor({}, {})", "xnor": "xnor({}, {})"}
_IN_MODULES |= {"<->": "xnor({}, {})", "->": "~{} | {}"}
"""The operators of plain equations that a module spells otherwise."""


class FalseStepError(NandnetError):
    """Working that could be read, and is wrong."""


def notes_on(module: syntax.Module, *, is_typed: bool) -> list[str]:
    return _readings(module, is_typed) + _false_step(module)


def _readings(module: syntax.Module, is_typed: bool) -> list[str]:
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
    def texts(*nodes: Expression, is_outermost: bool = False) -> Task[list[str]]:
        return gather(_bracketed(each, spellings, is_outermost=is_outermost) for each in nodes)

    match node:
        case Name():
            return node.text
        case syntax.Bit() | syntax.Number():
            return str(node.value)
        case syntax.Minterms():
            rows, free = (yield from texts(*node.rows)), (yield from texts(*node.dont_cares))
            text = f"{'Σm' if node.value else 'ΠM'}({', '.join(rows)})"
            text += f" + d({', '.join(free)})" if free else ""
            is_outermost |= not free
        case Operation(operator="~"):
            return f"~{(yield _bracketed(node.operands[0], spellings))}"
        case Call():
            parts = yield from texts(*(value for _, value in node.arguments), is_outermost=True)
            return f"{node.callee.text.lower()}({', '.join(parts)})"
        case Operation():
            parts, form = (yield from texts(*node.operands)), spellings.get(node.operator)
            text = form.format(*parts) if form else f" {node.operator} ".join(parts)
        case syntax.Ternary():
            parts = yield from texts(node.condition, node.if_true, node.if_false)
            text = "{} ? {} : {}".format(*parts)
    return text if is_outermost else f"({text})"


def _false_step(module: syntax.Module) -> list[str]:
    """A false step leaves an equation with no value. In a claim it is an answer, so a note."""
    if not module.steps:
        return []
    netlist, aig = differences(module), Aig(len(module.inputs))
    wires, solver = aig.include(netlist, aig.inputs), Solver(aig, UNLIMITED)
    for step, wire in zip(module.steps, netlist.output_wires.tolist(), strict=True):
        solver.load_cones(wires[wire])
        answer = solver.compare(wires[wire], FALSE, _MOST_CONFLICTS)
        if answer is Answer.UNDECIDED:
            raise step.after.at.error(
                f"step {step.number} is too hard to check here",
                "keep one expression, and compare the others with it by `verify`",
            )
        if answer is Answer.DIFFERENT:
            row = solver.counterexample()
            values = [f"{x.name.text}={row.get(k, 0):d}" for k, x in enumerate(module.inputs, 1)]
            fault = (
                f"step {step.number} is false: `{step.before.at.quote}` and `{step.after.at.quote}`"
                f" differ{' at ' * bool(values)}{' '.join(values)}"
            )
            if step.is_claimed:
                return [fault]
            hint = "each `=` of a chain must join equal expressions"
            raise FalseStepError(fault, step.after.at.location, hint)
    return []


def differences(module: syntax.Module) -> Netlist:
    """An output for each step, which is 1 where its sides differ. Don't-cares never do."""
    names = [syntax.Name(step.after.at, f"step {k}") for k, step in enumerate(module.steps, 1)]
    gates = (
        syntax.Assignment((name,), syntax.Operation(name.at, "^", (step.before, step.after)))
        for name, step in zip(names, module.steps, strict=True)
    )
    outputs = tuple(syntax.Declaration("output", name) for name in names)
    steps = replace(module, outputs=outputs, body=(*module.body, *gates))
    design = design_of(elaborate({}, [], steps, {}), "")
    netlist = with_care(synthesise(design), design)
    return masked(netlist, netlist.care)
