import json
import os
import shutil
import subprocess
from base64 import b64decode
from xml.etree import ElementTree

import pytest
from evaluation.samples import starter, texts
from selectolax.lexbor import LexborHTMLParser
from sklearn.metrics import roc_curve

from textnb import InputError, Item, UsageError
from textnb.evaluation import charts, evaluate, write_report
from textnb.evaluation.report import check_report

MARKUP = '</td><script>document.title="ran"</script><img src=x> $x^{2$ &amp; 你好'
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")


@pytest.fixture
def report(model, tmp_path):
    mail = f"Subject: {MARKUP}\n\nClick here now to claim your free cash prize, guaranteed!\n"
    path = tmp_path / "report.html"
    path.write_text("an older report")
    path.chmod(0o644)
    write_report(evaluate(model, [*starter(), Item(mail.encode(), "<b>", "ham")], folds=2), path)
    return path


@pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")
def test_a_browser_shows_every_part_and_subjects_stay_text(report, tmp_path):
    # The page allows no script, so a page around it reports what the browser drew.
    viewer = tmp_path / "viewer.html"
    viewer.write_text(
        '<body onload="page = frames[0].document; document.body.textContent = JSON.stringify('
        "[page.title, [...page.images].map(image => image.naturalWidth > 0),"
        "[...page.querySelectorAll('h2')].map(each => each.innerText),"
        "[...page.querySelectorAll('td')].map(each => each.innerText)])\">"
        f'<iframe src="{report.name}"></iframe>'
    )
    options = ["--headless", "--disable-gpu", "--disable-background-networking", "--dump-dom"]
    options += ["--allow-file-access-from-files", f"--user-data-dir={tmp_path / 'profile'}"]
    options += ["--no-sandbox"] * (os.geteuid() == 0)
    shown = subprocess.run(
        [CHROMIUM, *options, viewer.as_uri()], capture_output=True, timeout=120, check=True
    )
    title, drawn, headings, cells = json.loads(LexborHTMLParser(shown.stdout).body.text())
    assert (title, drawn) == ("textnb evaluation", [True] * 4)
    assert headings == [
        *("Scores", "Error trade-off", "Calibration", "Learning curve"),
        *("Measures", "Confusion matrix", "Top words", "Worst mistakes"),
    ]
    assert {MARKUP, "<b>", "click"} <= set(cells)


def test_the_page_is_private_and_self_contained(report):
    assert report.stat().st_mode & 0o777 == 0o600
    assert not [each for each in report.parent.iterdir() if each.name.startswith(".")]
    page = LexborHTMLParser(report.read_text())
    assert not page.css("script, link, iframe, b, [href]")
    assert len(page.css("[src]")) == 4
    for image in page.css("[src]"):
        kind, data = image.attributes["src"].split(",")
        assert kind == "data:image/svg+xml;base64"
        assert ElementTree.fromstring(b64decode(data)).tag.endswith("svg")


@pytest.mark.parametrize(
    ("sizes", "pictures"), [({"<i>a": 1, "b": 1}, 4), ({"<i>$a^": 15, "b": 15, "c": 15}, 3)]
)
def test_other_classes_get_the_charts_that_suit_them(model, tmp_path, sizes, pictures):
    write_report(evaluate(model, texts(sizes), folds=2), tmp_path / "report.html")
    page = LexborHTMLParser((tmp_path / "report.html").read_text())
    assert (len(page.css("img")), page.css("i")) == (pictures, [])
    assert next(iter(sizes)) in page.body.text()


def test_the_charts_plot_the_right_numbers(model):
    scores = evaluate(model, texts({"ham": 90, "spam": 60}, signal=0.1), folds=2).scores
    alarms, hits, _ = roc_curve(
        scores.are("spam"), scores.log_odds("spam"), drop_intermediate=False
    )
    found = charts.trade_off(scores, "spam")
    assert found[0][::-1] == pytest.approx(alarms)
    assert found[1][::-1] == pytest.approx(1 - hits)
    bands = charts.reliability(scores, "spam")
    assert [sum(column) for column in zip(*(rate for _, rate in bands), strict=True)] == [60, 150]
    expected = sum(stated * rate.total for stated, rate in bands)
    assert expected == pytest.approx(scores.probabilities("spam").sum())


def test_a_report_replaces_only_a_page(tmp_path):
    (tmp_path / "Inbox.mbox").write_text("From someone\n")
    for path in (tmp_path / "Inbox.mbox", tmp_path):
        with pytest.raises(UsageError, match="not an HTML page"):
            check_report(path)
    with pytest.raises(InputError, match="folder is missing"):
        check_report(tmp_path / "nowhere" / "report.html")
