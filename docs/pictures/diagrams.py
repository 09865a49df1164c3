"""The pictures of the README and of diagrams.md. The screenshot needs `chromium` on PATH."""

import shutil
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

import nandnet

IMAGES = Path("docs/images")


def screenshot(net: nandnet.Network, path: Path) -> None:
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        net.draw(source := Path(folder, "page.html"), values={"a": 1, "cin": 1})
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1200, "height": 600})
        page.goto(source.as_uri())
        page.locator(f"#n{net.output_units[0]} ellipse").hover()
        page.screenshot(path=path, full_page=True)


nandnet.compile("y = a ^ b").draw(IMAGES / "xor.svg")

full_adder = nandnet.compile_file("examples/full_adder.bool")
full_adder.draw(IMAGES / "full_adder.svg")
screenshot(full_adder, IMAGES / "page.png")

as_written = nandnet.compile_file("examples/full_adder.bool", opt=0)
as_written.draw(IMAGES / "full_adder_gates.svg", view="netlist", values={"a": 1, "b": 0, "cin": 1})

counter = nandnet.compile_file("examples/counter.bool", params={"N": 2}, opt=1)
counter.draw(IMAGES / "counter_gates.svg", view="netlist")

multiplier = nandnet.compile_file("examples/multiplier.bool", params={"N": 16}, opt=0)
multiplier.draw(IMAGES / "multiplier_summary.svg")
