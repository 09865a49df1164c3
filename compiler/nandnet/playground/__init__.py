"""`nandnet play`: an editor in the browser, beside the live network of what it holds.

The scripts in `web/` add the editor to those of the page that `draw` writes. They post `jobs` to
the `server`, which hands each to one of its `workers`, so that no compile can block it. An error
comes back with the `fixes` that its hint spells out.
"""

from nandnet.playground.jobs import Setup
from nandnet.playground.server import serve
