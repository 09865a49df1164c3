"""The browser that the pages are tested in."""

import os
import shutil
from contextlib import closing, contextmanager

import pytest
from playwright.sync_api import sync_playwright


@contextmanager
def chromium():
    if not (program := shutil.which("chromium")):
        give_up = pytest.fail if os.environ.get("NANDNET_REQUIRE_BROWSER") else pytest.skip
        give_up("this test needs `chromium` on PATH")
    with (
        sync_playwright() as playwright,
        closing(playwright.chromium.launch(executable_path=program)) as browser,
    ):
        yield browser
