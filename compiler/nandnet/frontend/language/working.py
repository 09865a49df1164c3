"""Working that is shown, as in `F = xy + xy' = x(y + y') = x`: every step is checked."""

from dataclasses import replace

from nandnet.frontend.language import syntax
from nandnet.frontend.language.elaborate import elaborate
from nandnet.frontend.language.flattening import flatten
from nandnet.ir import FALSE, Netlist
from nandnet.logic.budget import UNLIMITED
from nandnet.logic.cells.dont_cares import masked, with_care
from nandnet.logic.cells.synthesis import synthesise
from nandnet.logic.graphs.aig import Aig
from nandnet.logic.sat.cadical import Answer, Solver

_MOST_CONFLICTS = 200_000
"""For each step: some seconds, where a step that a person wrote takes a handful."""


def check_steps(module: syntax.Module) -> list[str]:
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
            raise step.after.at.error(fault, "each `=` of a chain must join equal expressions")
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
    design = flatten(elaborate({}, [], steps, {}), "")
    netlist = with_care(synthesise(design), design)
    return masked(netlist, netlist.care)
