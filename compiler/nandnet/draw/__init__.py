"""Pictures of netlists and networks, and a page to play with.

A `diagram` puts a network's units in columns, and Graphviz finds their `placement`. The views
`neurons`, `gates` and `matrices` make `shapes`, which Graphviz renders or the `page` animates.
"""

from nandnet.draw.views import View, checked_suffix, draw, to_svg

__all__ = ["View", "checked_suffix", "draw", "to_svg"]
