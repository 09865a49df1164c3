"""ABC, as pyosys ships it: the tests' outside judge of whether two netlist files are equal."""

import shutil
import subprocess
import tempfile
from importlib.util import find_spec
from pathlib import Path

ABC = Path(find_spec("pyosys").origin).with_name("yosys-abc")


class NoVerdictError(Exception):
    """ABC could not read a file, pair the ports, or decide."""


def run_abc(script, folder):
    """What ABC prints when it runs `script` in `folder`."""
    done = subprocess.run([ABC, "-s", "-c", script], cwd=folder, capture_output=True, timeout=3600)
    return (done.stdout + done.stderr).decode(errors="replace")


def cec(path_a, path_b, *, by_order=False):
    """Whether two circuits are equal. Ports and latches are paired by name, or `by_order`."""
    with tempfile.TemporaryDirectory() as folder:
        # Copies, because ABC's command line cannot spell every path.
        names = [f"a{Path(path_a).suffix}", f"b{Path(path_b).suffix}"]
        for path, name in zip((path_a, path_b), names, strict=True):
            shutil.copy(path, Path(folder, name))
        said = run_abc(f"cec -T 3000 {'-n' if by_order else ''} {' '.join(names)}", folder)
    if "Networks are equivalent" in said:
        return True
    if "NOT EQUIVALENT" in said:
        return False
    raise NoVerdictError(said)
