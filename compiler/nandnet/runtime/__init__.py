"""Running a network from its weights, for one vector or for billions.

The `evaluator` and the `stepper` check their `arguments`, and hand them to `counters`, `gates` or
`matrices`. Gates run on an `engine`, which chooses the `interpreter` or `native` machine code.
"""

from nandnet.runtime.arguments import IntRows, checked_bits, source_values
from nandnet.runtime.counters import suits_counters
from nandnet.runtime.engine import Engine
from nandnet.runtime.evaluator import Evaluator, is_small
from nandnet.runtime.states import (
    MAX_STATE_BITS,
    MAX_TRANSITIONS,
    StateSpace,
    explore,
    small_state_space,
)
from nandnet.runtime.stepper import Stepper
