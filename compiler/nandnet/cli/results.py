"""What `train` and `approximate` leave behind: a network, perhaps a plot, and a report."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from nandnet import Network
from nandnet.cli.sources import refuse_to_overwrite
from nandnet.errors import NandnetError, printable


def check_destinations(output: Path, plot: Path | None, inputs: Sequence[str | Path]) -> None:
    """Refuse a bad name before the work, not after it."""
    if output.suffix.lower() != ".npz":
        raise NandnetError(
            f"a network is saved as .npz, and {output} is not",
            hint="`nandnet export` and --plot write the other kinds of file",
        )
    if plot:
        from nandnet.sigmoid.plots import check_plot_name

        check_plot_name(plot)
    for path in filter(None, (output, plot)):
        refuse_to_overwrite(path, inputs)
        if not path.parent.is_dir():
            raise NandnetError(f"cannot write {path}: there is no folder {path.parent}")


def write_results(
    net: Network, output: Path, draw: Callable[[Path], None], plot: Path | None
) -> dict[str, str]:
    net.save(output)
    if plot is None:
        return {"network": str(output)}
    draw(plot)
    return {"network": str(output), "plot": str(plot)}


def print_rows(rows: Mapping[str, str]) -> None:
    for label, text in rows.items():
        if text:
            print(f"{label:<10} {printable(text)}")
