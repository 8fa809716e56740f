"""A message as its reader sees it: headers, visible text, links and attachment names."""

import re

from textnb.decoding import decode
from textnb.errors import InputError
from textnb.limits import MAX_MIME_DEPTH
from textnb.message.mime import (
    TOO_DEEP,
    Part,
    header,
    parameter,
    parse_parts,
    payload,
    undivided_body,
)

# Enough for any letter; the rest of a longer part is not read.
MAX_TEXT_BYTES = 2 << 20

# Verdict headers come in dozens of spellings and even their presence gives the label away, so
# headers are allowed one by one. To and Date only help to recognise a message.
_ALLOWED_HEADERS = frozenset(
    {
        "date",
        "from",
        "in-reply-to",
        "keywords",
        "message-id",
        "organization",
        "received",
        "reply-to",
        "subject",
        "to",
        "user-agent",
        "x-mailer",
        "x-priority",
    }
)
_IDENTIFYING_HEADERS = ("message-id", "date", "from", "to", "subject")
_SPAM_TAG = (
    r"(?i)(?:[\[{(<*]{1,9} ?(?:(?:possible|probable|probably|suspected|likely|maybe|may be) )?"
    r"(?:spam|junk)(?:[ :=_-]{1,3}(?:[\d./]+|low|medium|high))?[?!]{0,3} ?[\]})>*]{1,9}"
    r"(?:\([\d.]+\))?:?|^spam(?:-(?:low|med|high))?:)"
)


class Message:
    """Made by `parse`."""

    __slots__ = ("attachments", "formats", "headers", "links", "texts")

    def __init__(self) -> None:
        self.headers: dict[str, str] = {}
        """By lower-case name; the values of a repeated header are on a line each."""
        self.texts: list[str] = []
        self.links: list[str] = []
        """The targets of HTML links and images."""
        self.attachments: list[str] = []
        self.formats: list[str] = []
        """The media types and character sets of its parts."""

    @property
    def title(self) -> str:
        """Its subject, or the start of a plain text."""
        if self.headers or not self.texts:
            return self.headers.get("subject", "")[:200]
        return " ".join(self.texts[0][:80].split())

    def digest(self) -> bytes:
        """Its identity, whatever its container, line ends, `From ` quoting or filters' marks."""
        from hashlib import sha256

        # Message-ID alone will not do: senders reuse it.
        headers = [self.headers.get(name, "") for name in _IDENTIFYING_HEADERS]
        whole = "\0".join([*headers, *self.texts, *self.links, *self.attachments])
        return sha256(whole.encode(errors="replace").translate(None, b" \t\r\n>")).digest()[:16]


def parse(content: bytes | str, *, unwrap: bool = False) -> Message:
    """Read raw mail (bytes) or plain text (str).

    `unwrap` reads the original inside a SpamAssassin report. That is for training only: a
    sender could otherwise show the reader one message and the filter another.
    """
    message = Message()
    if isinstance(content, str):
        message.texts.append(content[:MAX_TEXT_BYTES])
        return message
    root = parse_parts(content)
    if root.content is None and not root.children:
        root = undivided_body(content)
    if unwrap:
        root = _reported_original(root) or root
    for name, values in root.headers.items():
        key = name.lower()
        if key in _ALLOWED_HEADERS:
            message.headers[key] = "\n".join(values)
        elif " " in key and not key.startswith(("from ", ">from ")):
            # With no blank line after the headers, a first line with a colon looks like one.
            message.texts.append(f"{name}: {' '.join(values)}")
    if not message.headers and not header(root, "content-type"):
        return parse(decode(content[:MAX_TEXT_BYTES]))
    if "subject" in message.headers:
        message.headers["subject"] = _untagged(message.headers["subject"])
    _read_part(root, message, 0)
    return message


def _untagged(subject: str) -> str:
    lowered = subject.lower()
    if "spam" in lowered or "junk" in lowered:
        subject = re.sub(_SPAM_TAG, " ", subject)
    return " ".join(subject.split())


def _reported_original(root: Part) -> Part | None:
    for part in root.children:
        if parameter(part, "x-spam-type") == "original":
            return part.children[0] if part.children else parse_parts(payload(part))
    return None


def _read_part(part: Part, message: Message, depth: int) -> None:
    if depth > MAX_MIME_DEPTH:
        raise InputError(TOO_DEEP)
    media_type = part.content_type.partition(" ")[0]
    message.formats.append(media_type)
    if part.filename:
        message.attachments.append(part.filename)
    if children := part.children:
        # A mail reader shows only one alternative, so the others are a place to hide words.
        shown = [_shown_alternative(children)] if media_type.endswith("/alternative") else children
        for child in shown:
            _read_part(child, message, depth + 1)
    elif (media_type.startswith(("text", "damaged/")) or "/" not in media_type) and (
        part.disposition != "attachment" or media_type == "text/html" or depth == 0
    ):
        _read_text(part, media_type, message)


def _shown_alternative(parts: list[Part]) -> Part:
    for wanted in (("text/html", "multipart/"), "text/plain"):
        for part in reversed(parts):
            if part.content_type.startswith(wanted) and (part.children or payload(part).strip()):
                return part
    return parts[0]


def _read_text(part: Part, media_type: str, message: Message) -> None:
    charset = parameter(part, "charset")
    if charset:
        message.formats.append(charset)
    # Mailers write us-ascii when they were told nothing.
    text = decode(payload(part)[:MAX_TEXT_BYTES], "" if charset == "us-ascii" else charset)
    if media_type == "text/html" or (media_type.startswith("damaged/") and "</" in text):
        from textnb.message.html import read_html

        text, links = read_html(text)
        message.links += links
    elif not text:
        # A part with no blank line before its text was taken for headers.
        text = " ".join(name for name in part.headers if " " in name and name[:5] != "From ")
    message.texts.append(text)
