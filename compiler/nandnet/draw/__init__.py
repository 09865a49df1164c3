"""Pictures of netlists and networks, and a page to play with.

Each of the `views` makes a `picture`: a Graphviz graph whose nodes and edges have their positions.
Graphviz renders it, and the `page` animates its SVG. The `network_view`, the `schematic` and the
`source` start from a `diagram`, a networkx graph in columns, for which `dot` finds a `placement`.
The first joins its columns by curved `links`, and the others by square `wires`.
"""

from nandnet.draw.views import VIEWS, Drawing, LogicView, checked_suffix, draw, drawing_of
