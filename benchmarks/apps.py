"""Our app and the plain baseline, each on a port of its own."""

import sys
from pathlib import Path

from tests.servers import serving


def ours():
    return serving([sys.executable, "-m", "ctxlab"])


def baseline():
    # From its own folder, so that it has Streamlit's defaults and not our configuration.
    quiet = ("--server.address", "127.0.0.1", "--browser.gatherUsageStats", "false")
    return serving([sys.executable, "-m", "streamlit", "run", "app.py"], *quiet, cwd=Path(__file__).parent / "baseline")
