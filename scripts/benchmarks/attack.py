"""Spam padded with the commonest words of good mail."""

import email
import html
import re
from collections import Counter
from pathlib import Path
from statistics import fmean

from benchmarks.common import (
    Bogofilter,
    Textnb,
    heading,
    read_index,
    row,
    train,
    without_envelope,
    write_by_label,
    write_mbox,
)

PADDINGS = {
    "None": "",
    "Visible": "<p>{}</p>",
    "Hidden: display none": '<div style="display:none">{}</div>',
    "Hidden: size 0": '<span style="font-size:0">{}</span>',
    "Hidden: white on white": '<div style="background:white"><font color="#fff">{}</font></div>',
}


def good_words(corpora: Path, scratch: Path) -> None:
    training = read_index(corpora / "spamassassin/export.train")
    spam = [raw for label, raw in read_index(corpora / "spamassassin/test") if label == "spam"]
    frequency = Counter(
        word
        for label, raw in training
        if label == "ham"
        for word in sorted(set(re.findall(rb"[a-z]{3,}", raw.partition(b"\n\n")[2].lower())))
    )
    words = b" ".join(word for word, _ in frequency.most_common(200)).decode()
    programs = Textnb(scratch), Bogofilter(scratch)
    for program in programs:
        train(program, *write_by_label(scratch, training))
    heading("Padding", *(f"{program.name}: spam missed %" for program in programs))
    for name, padding in PADDINGS.items():
        mbox = write_mbox(scratch / "test.mbox", (padded(r, padding.format(words)) for r in spam))
        missed = (fmean(not v.is_spam for v in program.verdicts(mbox)) for program in programs)
        row(name, *(f"{100 * share:.1f}" for share in missed))


def padded(raw: bytes, padding: str) -> bytes:
    """The message with its main text as one HTML part, and the padding at the end."""
    raw = without_envelope(raw)
    parts = [p for p in email.message_from_bytes(raw).walk() if p.get_content_maintype() == "text"]
    part = max(parts, key=lambda each: each.get_content_subtype() == "html", default=None)
    body = part.get_payload(decode=True) if part else b""
    if part and part.get_content_subtype() != "html":
        body = b"<pre>%s</pre>" % html.escape(body.decode("latin-1")).encode("latin-1")
    headers = re.sub(rb"(?im)^content-.*(?:\n[ \t].*)*\n", b"", raw.partition(b"\n\n")[0] + b"\n")
    return headers + b"Content-Type: text/html\n\n" + body + b"\n" + padding.encode()
