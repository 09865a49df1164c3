"""Which entries each window of a convolution or a pooling covers, as ONNX defines it."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from nandnet.support.arrays import Indices

PADDING, OVERHANG = -1, -2
"""The places outside the tensor: in its padding, and past that, where `ceil_mode` can reach."""


def windows(places: Indices, kernel: Sequence[int], options: Mapping[str, Any]) -> Indices:
    """(batch, channels, *space) to (batch, channels, *positions, entries of a window)."""
    sizes, axes = np.array(places.shape[2:]), range(2, places.ndim)
    strides, dilations = (np.array(options.get(x, sizes * 0 + 1)) for x in ("strides", "dilations"))
    spans = (np.array(kernel) - 1) * dilations + 1
    before, after = np.reshape(options.get("pads", [0] * 2 * len(sizes)), (2, -1))
    if (mode := options.get("auto_pad", b"")).startswith(b"SAME"):
        total = np.maximum((sizes - 1) // strides * strides + spans - sizes, 0)
        before = (total + (mode == b"SAME_LOWER")) // 2
        after = total - before
    slack = before + sizes + after - spans
    overhang = -slack % strides * options.get("ceil_mode", 0)
    overhang *= slack + overhang < before + sizes  # No window starts after the tensor's end.
    for pads, place in (((before, after), PADDING), ((0 * overhang, overhang), OVERHANG)):
        places = np.pad(places, [(0, 0), (0, 0), *zip(*pads, strict=True)], constant_values=place)
    found: Any = sliding_window_view(places, tuple(spans), tuple(axes))
    found = found[(..., *(slice(None, None, step) for step in (*strides, *dilations)))]
    return np.asarray(found.reshape(*found.shape[: places.ndim], -1))
