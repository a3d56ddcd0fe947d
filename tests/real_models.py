"""The mark of tests that download a model."""

import os

import pytest

needs_a_real_model = pytest.mark.skipif(
    not os.environ.get("CTXLAB_FULL_TESTS"), reason="needs the `local` extra and a download: set CTXLAB_FULL_TESTS=1"
)
