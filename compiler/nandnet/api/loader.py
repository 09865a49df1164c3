"""The one way in: every function and command gets its circuit from `load_circuit`."""

import os
from pathlib import Path

from nandnet import frontend
from nandnet.api.circuits import PublicNetlist, PublicNetwork
from nandnet.api.designs import as_design
from nandnet.frontend import ReadOptions
from nandnet.ir import Design, Netlist, Network
from nandnet.support.errors import NandnetError
from nandnet.support.files import PathLike

Circuit = Design | Netlist | Network | PathLike | list[Path]
"""A circuit in any form. A string is `.bool` text, and a list holds Verilog files."""


def load_circuit(
    circuit: Circuit, options: ReadOptions | None = None
) -> Design | Netlist | Network:
    """What text or a file says, before anything is compiled: a design, or a network's weights."""
    options = options or ReadOptions()
    match circuit:
        case Design() | Netlist() | Network():
            if options.given:
                raise NandnetError(f"`{options.given[0]}` applies only to text and files")
            return circuit
        case str() if _is_a_file_name(name := circuit.strip()):
            raise NandnetError(
                f"`{name}` looks like the name of a file, not like a circuit",
                hint=f"give it as pathlib.Path({name!r}), to `compile_file` or `read`,"
                " or to a command without -e",
            )
        case str():
            return frontend.read(circuit, options, as_design)
        case os.PathLike():
            return frontend.read([Path(circuit)], options, as_design)
        case list() if all(isinstance(each, Path) for each in circuit):
            return frontend.read(circuit, options, as_design)
    raise NandnetError(
        f"a circuit is a Network, a Netlist, a Path or text, not a {type(circuit).__name__}",
        hint="`Netlist.from_graph` takes a graph, and `from_layers` and `from_torch` take weights",
    )


def as_written(circuit: Circuit) -> PublicNetlist | PublicNetwork:
    """A source as its gates, with nothing optimised. A network stays as it is."""
    found = load_circuit(circuit)
    if isinstance(found, PublicNetlist | PublicNetwork):
        return found
    if isinstance(found, Design):
        return PublicNetlist.from_design(found)
    return PublicNetwork.of(found) if isinstance(found, Network) else PublicNetlist.of(found)


def _is_a_file_name(text: str) -> bool:
    if not (suffix := Path(text).suffix.lower()):
        return False
    has_no_logic = suffix in frontend.SUFFIXES and {*text}.isdisjoint("\n=&|+^#")
    # Unlike Path.is_file, this does not raise on text that is too long to be a name.
    return has_no_logic or os.path.isfile(text)  # noqa: PTH113
