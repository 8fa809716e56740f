import os
import subprocess
import sys
from pathlib import Path

import letters
import pytest
from hypothesis import HealthCheck, settings

from textnb import Model

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=50,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def private_home(tmp_path, monkeypatch):
    """Keep every test away from the user's own models."""
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data-home"))
    monkeypatch.delenv("TEXTNB_MODEL", raising=False)
    monkeypatch.delenv("BOGOFILTER_DIR", raising=False)


@pytest.fixture(scope="session")
def executable():
    return Path(sys.executable).with_name("textnb")


@pytest.fixture(scope="session")
def textnb(executable):
    """Run the real executable and check its exit status. Bytes in gives bytes out."""

    def run(*arguments, input="", status=0, **options):
        result = subprocess.run(
            [executable, *map(str, arguments)],
            input=input,
            capture_output=True,
            text=isinstance(input, str),
            timeout=120,
            **options,
        )
        assert "Traceback" not in str(result.stderr), result.stderr
        assert result.returncode == status, result.stderr
        return result

    return run


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """Where every program is meant to be installed, a skipped test is a failed one."""
    report = yield
    if report.skipped and os.environ.get("TEXTNB_NO_SKIPS"):
        report.outcome = "failed"
    return report


@pytest.fixture
def trained(tmp_path, monkeypatch):
    """The path of a ready model, which commands use by default."""
    path = tmp_path / "models" / "model.db"
    with Model(path) as model:
        model.train(letters.items(40))
    monkeypatch.setenv("TEXTNB_MODEL", str(path))
    return path
