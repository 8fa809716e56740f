import re
import subprocess
import sys
from pathlib import Path

import pytest
from models import query

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def example(page, language):
    return re.search(rf"(?s)```{language}\n(.*?)```", (ROOT / "docs" / page).read_text())[1]


def test_the_command_reference_is_current():
    made = subprocess.check_output([sys.executable, ROOT / "scripts/cli-reference"], text=True)
    assert made == (ROOT / "docs/cli.md").read_text(), "make it again with scripts/cli-reference"


def test_the_python_example_runs(tmp_path):
    (tmp_path / "corpora").symlink_to(ROOT / "corpora")
    subprocess.run([sys.executable, "-c", example("python.md", "python")], cwd=tmp_path, check=True)


def test_the_sql_example_runs(trained):
    assert len(query(trained, example("model.md", "sql"))) == 5


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_the_readme_lists_the_page(page):
    for target in re.findall(r"\]\(([\w./-]+)[#)]", page.read_text()):
        assert (page.parent / target).exists()
    assert page.name == "README.md" or f"(docs/{page.name})" in PAGES[0].read_text()
