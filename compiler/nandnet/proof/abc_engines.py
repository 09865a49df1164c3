"""What nandnet's own methods leave open goes to ABC's model checkers, if the extra is installed.

A trace is run before it is believed. A proof is taken on ABC's word, so the verdict names ABC.
"""

import math
import re
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np

from nandnet.export import WRITERS
from nandnet.ir import Netlist
from nandnet.logic.budget import Budget, Exhausted
from nandnet.logic.graphs.passes import abc_program
from nandnet.proof.clocked import up_to_goal, with_one_goal
from nandnet.proof.satisfy import Impossible
from nandnet.support.arrays import Bits

_SCRIPTS = {"pdr": "zero; pdr", "dprove": "zero; dprove", "&cec": "&get; &cec -m"}
_SECONDS_A_STEP = 1e-6


def ask_abc(question: Netlist, engine: str, budget: Budget) -> Bits | Impossible | None:
    """None if the engine gives up, fails, or gives a trace that reaches no goal."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "question.aig").write_bytes(WRITERS[".aig"](with_one_goal(question)))
        status = Path(folder, "status")
        script = f"read_aiger question.aig; {_SCRIPTS[engine]}; write_status {status.name}"
        seconds = min(budget.deadline - time.monotonic(), budget.steps * _SECONDS_A_STEP)
        try:
            subprocess.run(
                [str(abc_program()), "-s", "-q", script],
                cwd=folder,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=seconds if math.isfinite(seconds) else None,
                check=False,
            )
        except subprocess.TimeoutExpired:
            budget.steps = 0
            raise Exhausted from None
        lines = status.read_text(encoding="ascii").split("\n") if status.exists() else [""]
    if lines[0].startswith("snl_UNSAT"):
        return Impossible(f"ABC's {engine}")
    if not (found := re.fullmatch(r"snl_SAT .* (\d+)", lines[0])):
        return None
    # After its last cycle come the initial state and, on one line, the inputs of every cycle.
    bits, shape = [bit == "1" for bit in lines[2]], (int(found[1]) + 1, question.input_bits)
    if len(bits) != math.prod(shape):
        return None
    trace = up_to_goal(question, np.array(bits, dtype=np.uint8).reshape(shape))
    return trace if len(trace) else None
