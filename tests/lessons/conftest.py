from contextlib import ExitStack

import pytest

from ctxlab.models import configured_model
from tests.mock_server import mock_server


@pytest.fixture
def live_model(monkeypatch):
    """Call it, with the arguments of `mock_server`, to make that server the app's model until the test ends."""
    with ExitStack() as stack:

        def start(**options):
            server = stack.enter_context(mock_server(**options))
            monkeypatch.setenv("CTXLAB_MODEL", "mock")
            monkeypatch.setenv("CTXLAB_BASE_URL", server.url)
            configured_model.cache_clear()
            stack.callback(configured_model.cache_clear)
            return server

        yield start
