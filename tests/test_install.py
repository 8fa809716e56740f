"""Installs the project away from the checkout. Its libraries are borrowed, to need no network."""

import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
from letters import letter, write_mailbox

ROOT = Path(__file__).parents[1]


def run(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, **options).stdout


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_an_installed_copy_runs_the_demo_and_the_main_job(tmp_path, origin):
    if origin == "git" and not shutil.which("git"):
        pytest.skip("git is not installed")
    source, pip = tmp_path / "source", [sys.executable, "-m", "pip", "--quiet"]
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "__pycache__"))
    offline = ["--no-deps", "--no-index", "--no-build-isolation"]
    if origin == "wheel":
        run(*pip, "wheel", *offline, "--wheel-dir", tmp_path, source)
        (wanted,) = tmp_path.glob("*.whl")
    else:
        git = ["git", "-C", source, "-c", "user.name=test", "-c", "user.email=test@example.org"]
        for step in (["init", "-q"], ["add", "."], ["commit", "-qm", "test", "--no-gpg-sign"]):
            run(*git, *step)
        wanted = f"git+{source.as_uri()}"
    run(*pip, "install", *offline, "--target", tmp_path / "site", wanted)
    shutil.rmtree(source)

    def textnb(*arguments, **options):
        # Without the site module, the editable installation of the checkout is out of reach.
        paths = f"{tmp_path / 'site'}:{sysconfig.get_path('purelib')}"
        command = [sys.executable, "-S", tmp_path / "site/bin/textnb", *arguments]
        environment = {"PYTHONPATH": paths, "TEXTNB_MODEL": str(tmp_path / "model.db")}
        return run(*command, cwd=tmp_path, env=environment, **options)

    assert b"Word for spam" in textnb("demo")
    textnb("train", write_mailbox(tmp_path / "mail", 30))
    assert textnb("filter", input=letter("spam", -1)).startswith(b"X-TextNB-Verdict: spam\n")
    assert (tmp_path / "site/textnb/py.typed").exists()
