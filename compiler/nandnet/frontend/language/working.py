"""Working that is shown, as in `F = xy + xy' = x(y + y') = x`: every step is checked."""

from dataclasses import replace

from nandnet.frontend.language import syntax
from nandnet.frontend.language.elaborate import elaborate
from nandnet.frontend.language.flattening import flatten
from nandnet.logic.cells.dont_cares import care_set, with_care
from nandnet.logic.cells.synthesis import synthesise
from nandnet.logic.functions.specification import output_tables

_MOST_INPUTS = 20


def check_steps(module: syntax.Module) -> list[str]:
    """A false step leaves an equation with no value. In a claim it is an answer, so a note."""
    if not module.steps:
        return []
    if len(module.inputs) > _MOST_INPUTS:
        raise module.steps[0].after.at.error(
            f"working is checked for up to {_MOST_INPUTS} inputs, not {len(module.inputs)}",
            "keep one expression, and compare the others with it by `verify`",
        )
    for step, rows in zip(module.steps, _rows_that_differ(module), strict=True):
        if rows:
            row = (rows & -rows).bit_length() - 1
            values = [f"{port.name.text}={row >> k & 1}" for k, port in enumerate(module.inputs)]
            fault = (
                f"step {step.number} is false: `{step.before.at.quote}` and `{step.after.at.quote}`"
                f" differ{' at ' * bool(values)}{' '.join(values)}"
            )
            if step.is_claimed:
                return [fault]
            raise step.after.at.error(fault, "each `=` of a chain must join equal expressions")
    return []


def _rows_that_differ(module: syntax.Module) -> list[int]:
    """For each step, a bit for each row of the truth table. Don't-cares never differ."""
    names = [syntax.Name(step.after.at, f"step {k}") for k, step in enumerate(module.steps)]
    differences = (
        syntax.Assignment((name,), syntax.Operation(name.at, "^", (step.before, step.after)))
        for name, step in zip(names, module.steps, strict=True)
    )
    outputs = tuple(syntax.Declaration("output", name) for name in names)
    steps = replace(module, outputs=outputs, body=(*module.body, *differences))
    design = flatten(elaborate({}, [], steps, {}), "")
    netlist = with_care(synthesise(design), design)
    tables = zip(output_tables(netlist), output_tables(care_set(netlist)), strict=True)
    return [differs & matters for differs, matters in tables]
