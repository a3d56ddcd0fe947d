"""Our app and the plain baseline, each on a port of its own, and the browser that visits them."""

import sys
from pathlib import Path

from tests.servers import chromium_path, serving


def ours():
    return serving([sys.executable, "-m", "ctxlab"])


def baseline():
    # From its own folder, so that it has Streamlit's defaults and not our configuration.
    quiet = ("--server.address", "127.0.0.1", "--browser.gatherUsageStats", "false")
    return serving([sys.executable, "-m", "streamlit", "run", "app.py"], *quiet, cwd=Path(__file__).parent / "baseline")


def chromium(playwright):
    return playwright.chromium.launch(executable_path=chromium_path())
