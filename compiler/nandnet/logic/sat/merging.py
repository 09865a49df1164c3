"""The kernel of a sweep: one pass up the graph, which merges each gate that it can.

The graph keeps its numbering. A gate is settled once it has an image: the literal of an earlier
node that is proved equal, or else its own. A gate that is found to differ from its candidate waits,
and so does its fanout, until the counterexample has been simulated and the next pass begins.
"""

from dataclasses import dataclass

from nandnet.ir import FALSE, TRUE
from nandnet.logic.graphs.aig import Aig
from nandnet.logic.sat.cdcl import NONE, SATISFIABLE, UNDECIDED, Cdcl
from nandnet.logic.sat.windows import PairWindow, can_differ
from nandnet.support.arrays import Indices
from nandnet.support.jit import Ints, ints, kernel, zeros

LANES = 64
_NEAREST_TRIED = 2
_BRIEFLY = 64
_MOST_SCANNED = 10_000


@dataclass(slots=True, kw_only=True)
class Merging:
    images: Ints  # by node: NONE until it is settled
    representatives: Ints
    phases: Ints  # two nodes of a class look equal if their phases are, and opposite if not
    anchors: Ints  # the latest node into which something just below it was merged
    unmerged: Ints  # linked lists from each representative, of the rest of its class that stayed
    hashed: Ints  # the gates by their fanins, with open addressing
    hash_mask: int
    patterns: Ints  # by input node: the counterexamples, in the lanes of a word
    fixed: Ints  # the lanes in which a counterexample needs its value
    node_count: int
    settled: int = 0
    node: int = 0  # the next in this pass
    refuted: int = 0  # pairs in this pass
    undecided: int = NONE  # the gate at which the kernel returned, if it gave up on one


def new_merging(aig: Aig, phases: Indices) -> Merging:
    count, slots = len(aig), 2 << len(aig).bit_length()
    return Merging(
        images=ints([FALSE, *aig.inputs] + [NONE] * len(aig.gates)),
        representatives=zeros(count),
        phases=ints(phases),
        anchors=zeros(count),
        unmerged=zeros(count),
        hashed=zeros(slots),
        hash_mask=slots - 1,
        patterns=zeros(aig.first_gate),
        fixed=zeros(aig.first_gate),
        node_count=count,
    )


def merge_gates(merging: Merging, window: PairWindow, solver: Cdcl, most_work: int) -> None:
    """Go on with the pass: to its end, to an undecided gate, or until the work passes a limit."""
    merging.undecided = NONE
    while merging.node < merging.node_count and merging.undecided == NONE:
        node, merging.node = merging.node, merging.node + 1
        if merging.images[node] == NONE and not _settle(merging, window, solver, node):
            merging.node = merging.node_count
        _list_if_unmerged(merging, node)
        solver.work += 1
        if solver.work > most_work:
            return


@kernel
def _settle(merging: Merging, window: PairWindow, solver: Cdcl, node: int) -> bool:
    """Give a gate its image, unless it must wait. Returns whether the pass can go on."""
    a, b, images = window.fanin0[node], window.fanin1[node], merging.images
    representative = merging.representatives[node]
    if images[a >> 1] == NONE or images[b >> 1] == NONE:
        return True
    merging.anchors[node] = max(merging.anchors[node], _anchor(merging, a), _anchor(merging, b))
    a, b = images[a >> 1] ^ (a & 1), images[b >> 1] ^ (b & 1)
    window.fanin0[node], window.fanin1[node] = min(a, b), max(a, b)
    image = _by_structure(merging, window, node)
    if image == 2 * node and representative != node:
        if images[representative] == NONE:
            return True
        answer, image = _by_proof(merging, window, solver, node)
        if answer == SATISFIABLE:
            return _record(merging, window, solver)
        if answer == UNDECIDED:
            if merging.refuted:
                return False  # Its equal may be among the gates that wait.
            merging.undecided = node
    images[node], merging.settled = image, merging.settled + 1
    window.is_shared[image >> 1] = image != 2 * node
    return True


@kernel
def _anchor(merging: Merging, fanin: int) -> int:
    image = merging.images[fanin >> 1] >> 1
    return merging.anchors[image] if image == fanin >> 1 else image


@kernel
def _by_structure(merging: Merging, window: PairWindow, node: int) -> int:
    """A constant, a fanin, or the image of an earlier gate with the same fanins. Else its own."""
    a, b = window.fanin0[node], window.fanin1[node]
    if a == FALSE or a == b ^ 1:
        return FALSE
    if a in (TRUE, b):
        return b
    at = (a * 7_919_093 + b * 1_299_709 >> 3) & merging.hash_mask
    while merging.hashed[at]:
        other = merging.hashed[at]
        if window.fanin0[other] == a and window.fanin1[other] == b:
            settled = other < node and merging.images[other] != NONE
            return merging.images[other] if settled else 2 * node
        at = (at + 1) & merging.hash_mask
    merging.hashed[at] = node
    return 2 * node


@kernel
def _by_proof(merging: Merging, window: PairWindow, solver: Cdcl, node: int) -> tuple[int, int]:
    """Ask of the nearest nodes in its class. Returns the first firm answer, and an image.

    Each is asked briefly first, since one that only looks equal can use up any effort.
    """
    representative, lane = merging.representatives[node], merging.refuted % LANES
    for work in (window.work_per_pair // _BRIEFLY, window.work_per_pair):
        other = NONE
        for attempt in range(_NEAREST_TRIED + 1):
            other = _nearest(merging, node, other) if attempt < _NEAREST_TRIED else representative
            image = merging.images[other] ^ merging.phases[other] ^ merging.phases[node]
            answer = can_differ(window, solver, 2 * node, image, lane, work)
            if answer != UNDECIDED:
                return answer, image
            if other == representative:
                break
    return UNDECIDED, 2 * node


@kernel
def _nearest(merging: Merging, node: int, tried: int) -> int:
    """The unmerged node of its class that is first after its anchor, or else the representative."""
    best = representative = merging.representatives[node]
    after = max(tried, merging.anchors[node] - 1)
    other, scanned = merging.unmerged[representative], 0
    while other > after and merging.anchors[node] and scanned < _MOST_SCANNED:
        best, other, scanned = other, merging.unmerged[other], scanned + 1
    return best


@kernel
def _list_if_unmerged(merging: Merging, node: int) -> None:
    representative = merging.representatives[node]
    merging.unmerged[node] = NONE
    if merging.images[node] == 2 * node and representative != node:
        merging.unmerged[node] = merging.unmerged[representative]
        merging.unmerged[representative] = node


@kernel
def _record(merging: Merging, window: PairWindow, solver: Cdcl) -> bool:
    """Put the solver's counterexample in a lane where it contradicts no other, if there is one."""
    taken = 0
    for variable in range(window.size):
        node = window.nodes[variable]
        if node < window.first_gate:
            taken |= merging.fixed[node] & (merging.patterns[node] ^ -solver.is_true[2 * variable])
    if taken == -1:
        return False
    lane = merging.refuted % LANES
    while taken >> lane & 1:
        lane = (lane + 1) % LANES
    for variable in range(window.size):
        node = window.nodes[variable]
        if node < window.first_gate:
            wrong = (merging.patterns[node] >> lane & 1) != solver.is_true[2 * variable]
            merging.patterns[node] ^= _bit(lane) * wrong
            merging.fixed[node] |= _bit(lane)
    merging.refuted += 1
    return True


@kernel
def _bit(lane: int) -> int:
    """Words are signed, and so the top bit is negative."""
    return (1 if lane < LANES - 1 else -1) << lane
