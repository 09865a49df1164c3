"""Looking for jumps and poles, on a grid and between its points.

A grid shows where a function is rough. Each rough place is magnified until floating point runs
out, and then looked at from near and from far. A continuous function varies much less from near,
however steep it is. A jump looks the same from both distances, and a pole grows.
"""

import numpy as np

from nandnet.learning.formula import VARIABLES
from nandnet.learning.target import Target
from nandnet.support.arrays import Mask, Reals
from nandnet.support.errors import NandnetError

_LINES = 3
"""A function of two variables is looked at along so many lines each way."""
_ROUGH_PLACES = 100
_WINDOW = np.linspace(-1, 1, 25)
_RING = np.array([-1, -0.7, -0.4, -0.2, 0.2, 0.4, 0.7, 1])
_NEAR = 128
"""In steps from one float to the next."""
_FAR = _NEAR << 16


def survey(target: Target, negligible: float) -> Reals:
    """Refuse a function that is not continuous. Return places that an approximation must sample.

    A jump is taken for rounding if it is below both `negligible` and a millionth of the function.
    """
    if len(target.ranges) == 1 and not target.corners.size:
        return _survey_line(target, negligible, "x")[None]
    if not target.corners.size:
        for along, name in enumerate(VARIABLES):
            for fixed in np.linspace(*target.ranges[1 - along], _LINES).tolist():
                _survey_line(_on_line(target, along, fixed), negligible, name)
    return target.corners


def _on_line(target: Target, along: int, fixed: float) -> Target:
    """A function of one variable, with the other held still."""

    def values(free: Reals) -> Reals:
        held = np.full_like(free, fixed)
        return target(held, free) if along else target(free, held)

    name = f"{target.name}, where {VARIABLES[1 - along]} = {fixed:.10g},"
    return Target(name, values, (target.ranges[along],), np.zeros((1, 0)))


def _survey_line(target: Target, negligible: float, variable: str) -> Reals:
    ends, grid = target.ends, _round_numbers(target)
    values = target(np.concatenate([ends, grid]))[2:]
    step = float(np.spacing(np.abs(ends).max()))
    rough = np.concatenate([ends, grid[_roughest(values)]])
    places = np.union1d(rough, _magnify(target, rough, 3 * (grid[1] - grid[0]), step))
    _refuse_breaks(target, places, step, min(negligible, 1e-6 * np.abs(values).max()), variable)
    return places


def _round_numbers(target: Target) -> Reals:
    """An even grid of 10,000 to 100,000 points that hits a lone fault, like 0 in sin(x) / x."""
    digits = 5 - int(np.ceil(np.log10(target.high - target.low)))
    multiples = np.arange(np.floor(target.low * 10.0**digits), target.high * 10.0**digits)
    numbers = (multiples / 10.0**digits).round(digits)
    return numbers[(target.low <= numbers) & (numbers <= target.high)]


def _roughest(values: Reals) -> list[int]:
    """Peaks of the fourth difference, which a slope or a gentle curve does not hide."""
    roughness = np.pad(np.abs(np.diff(values, 4)), 2)
    peaks = 1 + np.flatnonzero((roughness[1:-1] > roughness[:-2]) & (np.diff(roughness[1:]) <= 0))
    return list(peaks[np.argsort(-roughness[peaks], kind="stable")[:_ROUGH_PLACES]])


def _magnify(target: Target, centres: Reals, radius: float, step: float) -> Reals:
    """Follow the sharpest bend near each centre."""
    while radius > step:
        centres = centres.clip(target.low + radius, target.high - radius)
        x = (centres[:, None] + radius * _WINDOW).clip(target.low, target.high)
        bends = np.abs(np.diff(target(x), 2))
        centres = x[np.arange(len(x)), bends.argmax(axis=1) + 1]
        radius /= 4
    return centres


def _refuse_breaks(
    target: Target, places: Reals, step: float, rounding: float, variable: str
) -> None:
    near, far = (
        target((places[:, None] + step * distance * _RING).clip(target.low, target.high))
        for distance in (_NEAR, _FAR)
    )
    centre = target(places)

    def persists(from_near: Reals, from_far: Reals) -> Mask:
        return (from_near > from_far / 2) & (from_near > rounding)

    torn = persists(np.ptp(near, axis=1), np.ptp(far, axis=1))
    isolated = persists(np.abs(near.T - centre).min(axis=0), np.abs(far.T - centre).max(axis=0))
    if (broken := torn | isolated).any():
        at = broken.argmax()
        height = np.ptp([*near[at], centre[at]])
        raise _named_break(target, float(places[at]), step, height, variable)


def _named_break(
    target: Target, place: float, step: float, height: float, variable: str
) -> NandnetError:
    """A pole is still growing when seen from near, and a jump is not."""
    near, far = (
        target(ring[(target.low < ring) & (ring < target.high)])
        for ring in (place + step * _NEAR * _RING, place + step * _FAR * _RING)
    )
    digits = -int(np.log10(step * _NEAR)) - 1
    where = f"at {variable} = {round(place, digits) + 0:.10g}"
    if np.abs(near).max() - np.abs(far).max() > max(np.ptp(far), 1e-6 * np.abs(far).max()):
        return target.discontinuity(f"has a pole {where}")
    return target.discontinuity(f"jumps by {height:.3g} {where}")
