"""Pictures of netlists and networks, and a page to play with.

Each of the `views` makes a `picture`: a Graphviz graph whose nodes and edges have their positions.
Graphviz renders it, and the `page` animates its SVG. The views `neurons` and `schematic` start from
a `diagram`, the network's networkx graph in columns, for which `dot` finds a `placement`.
"""

from nandnet.draw.views import VIEWS, checked_suffix, draw, to_svg

__all__ = ["VIEWS", "checked_suffix", "draw", "to_svg"]
