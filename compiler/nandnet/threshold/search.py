"""From a netlist to threshold neurons: gather recipes, choose among them, and assemble weights."""

from collections.abc import Iterator

from nandnet import progress
from nandnet.errors import NandnetError
from nandnet.lowering import Neurons
from nandnet.netlist import FIRST_INPUT, Netlist
from nandnet.options import Options
from nandnet.threshold.assembly import assemble
from nandnet.threshold.flat import *
from nandnet.threshold.inequalities import MAX_MAGNITUDE, Limits
from nandnet.threshold.library import Breadth, Library
from nandnet.threshold.menu import menu_of
from nandnet.threshold.selection import earliest_layers, select


def cover(forms: Iterator[Netlist], options: Options) -> Neurons:
    limits = _limits(options)
    netlist = next(forms)
    if options.goal == "flat":
        return flatten(netlist.pruned(), limits)
    netlist = netlist.pruned() if options.opt else netlist
    big = netlist.gate_count > 10000
    library = Library(netlist.first_gate - FIRST_INPUT, limits, Breadth(4, 4, 2, 2) if big else Breadth(6, 10, 3, 6))
    with progress.task("finding neurons", netlist.gate_count) as advance:
        literals = library.add_netlist(netlist, advance)
    wanted = [literals[w] for w in [*netlist.output_wires.tolist(), *netlist.names.values()]]
    if options.opt:
        functions = output_functions(netlist, output_supports(netlist))
        recipes = two_layers(list(functions.values()), limits, 200)
        for output, function in functions.items():
            if function in recipes:
                library.add_recipe(wanted[output], recipes[function], tight=False)
    menu = menu_of(library, wanted, relays=options.layout == "layered")
    jit, depth = netlist.gate_count > 200, 0
    if options.opt and not big and (options.layout == "layered" or options.goal == "depth"):
        depth = max(1, int(earliest_layers(menu, jit)[0][menu.roots].max()))
    else:
        menu = menu.untimed()
    return assemble(select(menu, depth, 40, jit), netlist, wanted, list(netlist.names))


def _limits(options: Options) -> Limits:
    """Emitted weights are twice those of the inequalities."""
    if options.max_fan_in is not None and options.max_fan_in < 2:
        raise NandnetError(
            f"--max-fan-in cannot be {options.max_fan_in}: a gate needs two inputs",
            hint="use 2 or more",
        )
    if options.max_weight is not None and options.max_weight < 2:
        raise NandnetError(
            f"--max-weight cannot be {options.max_weight}: an input must be able to move w·x + b"
            " from -1 to 1",
            hint="use 2 or more",
        )
    weight = options.max_weight // 2 if options.max_weight else MAX_MAGNITUDE
    return Limits(options.max_fan_in or MAX_MAGNITUDE, weight)
