"""The examples in docs/tables.md run, and print what the page shows."""

import os
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs" / "tables.md").read_text(encoding="utf-8")


@pytest.fixture(autouse=True)
def checkout(tmp_path, monkeypatch):
    (tmp_path / "corpora").symlink_to(ROOT / "corpora")
    monkeypatch.chdir(tmp_path)


def test_the_commands(executable, monkeypatch):
    monkeypatch.setenv("PATH", str(executable.parent), prepend=os.pathsep)
    steps = re.findall(r"^\$ (.*)\n((?:[^$`].*\n)*)", PAGE, re.MULTILINE)
    assert steps
    for command, shown in steps:
        result = subprocess.run(command, shell=True, capture_output=True, text=True, check=True)
        assert result.stdout == shown


def test_the_python_example(capsys):
    (code,) = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)
    exec(code, {})
    assert capsys.readouterr().out.startswith("yes {'no': 0.")
