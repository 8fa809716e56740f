"""Writes mail as the programs that export it do."""

import io
import json
import re
import tarfile
import zipfile
from collections import Counter

from textnb import sources

SEPARATOR = b"From sender@example.com Mon Jan  4 09:30:00 2027\n"
GMAIL_SEPARATOR = b"From 1790000000000000001@xxx Mon Jan 04 09:30:00 +0000 2027\n"
ALL_MAIL = "Takeout/Mail/All mail Including Spam and Trash.mbox"


def mail(subject="hello", body="Some words.\n", extra=""):
    return f"{extra}From: sender@example.com\nSubject: {subject}\n\n{body}".encode()


def mbox(*messages, separator=SEPARATOR):
    quoted = (re.sub(rb"(?m)^(>*From )", rb">\1", message) for message in messages)
    return b"".join(separator + message + b"\n" for message in quoted)


def gmail(*labelled):
    """An mbox from pairs of labels and a message."""
    messages = (
        f"X-GM-THRID: {number}\nX-Gmail-Labels: {labels}\n".encode() + message
        for number, (labels, message) in enumerate(labelled)
    )
    return mbox(*messages, separator=GMAIL_SEPARATOR).replace(b"\n", b"\r\n")


def thunderbird(*messages, status="0001", keys=""):
    state = f"X-Mozilla-Status: {status}\nX-Mozilla-Status2: 00000000\nX-Mozilla-Keys: {keys:40}\n"
    marked = (state.encode() + message for message in messages)
    return mbox(*marked, separator=b"From - Mon Jan 04 09:30:00 2027\n")


def emlx(message, flags=0, count=None):
    plist = (
        '<?xml version="1.0" encoding="UTF-8"?>\n<plist version="1.0">\n<dict>\n'
        f"\t<key>flags</key>\n\t<integer>{flags}</integer>\n</dict>\n</plist>\n"
    )
    return f"{len(message) if count is None else count:<10}\n".encode() + message + plist.encode()


def proton(name, message, *label_ids):
    metadata = {"Version": 1, "Payload": {"ID": name, "LabelIDs": ["5", *label_ids]}}
    return {f"{name}.eml": message, f"{name}.metadata.json": json.dumps(metadata).encode()}


def write(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content)
    return root


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def tarred(files, compression="gz"):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=f"w:{compression}") as archive:
        for name, content in files.items():
            info = tarfile.TarInfo(name)
            info.size = len(content)
            archive.addfile(info, io.BytesIO(content))
    return buffer.getvalue()


def read(path, **options):
    """Every item. Each test checks the progress reports this way too."""
    steps = []
    items = list(sources.read(str(path), sources.Options(**options), steps.append))
    assert sum(steps) == sources.size(str(path))
    return items


def table(path, **options):
    """How many items each folder gave for each label, or reason for none."""
    items = read(path, **options)
    return dict(Counter((item.folder, item.label or item.skip or item.error) for item in items))
