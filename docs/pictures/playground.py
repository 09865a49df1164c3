"""The playground's screenshot. It needs `chromium` on PATH."""

import shutil
import subprocess
import sys

from playwright.sync_api import sync_playwright

command = [sys.executable, "-m", "nandnet", "play", "--no-browser", "--neurons", "threshold"]
with (
    subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server,
    sync_playwright() as playwright,
):
    try:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1280, "height": 690})
        page.goto(server.stdout.readline())
        page.wait_for_selector("body[aria-busy=false]", timeout=120_000)
        for name in ("a", "cin"):
            page.get_by_role("button", name=name, exact=True).click()
        page.locator(".neuron > ellipse").first.click(force=True)
        page.locator("#fields").get_by_label("from b").fill("0.5")
        page.screenshot(path="docs/images/playground.png")
    finally:
        server.terminate()
