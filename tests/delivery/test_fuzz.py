"""A short, seeded run of the fuzzers for spamd requests and header insertion."""

import runpy
from pathlib import Path

import pytest


@pytest.mark.parametrize("target", ["spamd", "headers"])
def test_no_fault(target):
    runpy.run_path(str(Path(__file__).parents[2] / "scripts" / "fuzz"))["TARGETS"][target]()
