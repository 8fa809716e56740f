"""Tokens for who sent a message, how it travelled, what it holds and where it links."""

import re
from functools import lru_cache

from textnb.message import Message
from textnb.tokens.words import normalise, split

# Recipients and mailing-list headers are left out: they repeat one fact many times, which
# naive Bayes takes for many facts.
_WORD_HEADERS = ("from", "reply-to", "x-mailer", "user-agent", "organization", "keywords")
_MAX_HOST_LENGTH = 100
_LINK_HOST = re.compile(r"://(?:[^\s/@]{0,200}@)?([\w.-]+)")
_HOST_BYTES = frozenset(b"abcdefghijklmnopqrstuvwxyz0123456789.-")
_TO_HOSTS = bytes(byte if byte in _HOST_BYTES else 32 for byte in bytes(range(256)).lower())
_TO_OUTLINE = bytes(ord("x") if chr(byte).isalnum() else byte for byte in range(256))
# Some relays leave out the semicolon that should set the date apart.
_DATE_WORDS = frozenset(
    "mon tue wed thu fri sat sun jan feb mar apr may jun jul aug sep oct nov dec gmt utc".split()  # noqa: SIM905
)


def prefixed(prefix: str, words: list[str]) -> list[str]:
    return [prefix + word for word in words]


def link_tokens(text: str, links: list[str]) -> list[str]:
    hosts = _LINK_HOST.findall(text)
    if links:
        hosts += _LINK_HOST.findall(normalise(" ".join(links)))
    return [token for host in hosts for token in _host_tokens("url:", host)]


def header_tokens(message: Message) -> list[str]:
    headers = message.headers
    tokens = [token for name in message.formats for token in _format_tokens(name)]
    for name in _WORD_HEADERS:
        if name in headers:
            tokens += _word_tokens(name, headers[name][:1000])
    for file_name in message.attachments:
        tokens += _word_tokens("attachment", file_name[:1000])
    if "@" in headers.get("from", ""):
        tokens += _host_tokens("from:", _after_at(headers["from"]))[:1]
    if "x-priority" in headers:
        tokens += _word_tokens("x-priority", headers["x-priority"][:20])
    if "in-reply-to" in headers:
        tokens.append("has:in-reply-to")
    if "message-id" in headers:
        tokens += _message_id_tokens(headers["message-id"])
    if "received" in headers:
        route = " ".join([hop.partition(";")[0] for hop in headers["received"].split("\n")])
        for piece in dict.fromkeys(route.encode().translate(_TO_HOSTS).split()):
            tokens += _route_tokens(piece)
    return tokens


@lru_cache(maxsize=1 << 12)
def _word_tokens(name: str, value: str) -> list[str]:
    return prefixed(f"{name}:", split(normalise(value)))


@lru_cache(maxsize=1 << 8)
def _format_tokens(name: str) -> list[str]:
    return ["type:" + name] if re.fullmatch(r"[a-z0-9/.+_-]{1,80}", name) else []


@lru_cache(maxsize=1 << 14)
def _host_tokens(prefix: str, host: str) -> list[str]:
    """A host and its domain, or the two networks that an IPv4 address is in."""
    labels = host.lower().strip(".-").split(".")
    if len(labels) < 2 or len(host) > _MAX_HOST_LENGTH:
        return []
    if labels[-1].isdigit():
        wider = [labels[:3], labels[:2]] if len(labels) == 4 else []
    else:
        labels = labels[labels[0] == "www" and len(labels) > 2 :]
        # Under names such as co.uk, the domain has three labels.
        size = 3 if len(labels[-1]) == 2 and len(labels[-2]) <= 3 else 2
        wider = [labels, labels[-size:]] if len(labels) > size else [labels]
    return [prefix + ".".join(each) for each in wider]


@lru_cache(maxsize=1 << 15)
def _route_tokens(piece: bytes) -> list[str]:
    """The words and hosts of a relay's note, but not its queue id or its version numbers."""
    text = piece.decode()
    if text.isalnum() and not text.isalpha():
        return []
    words = [word for word in split(text) if word.isalpha() and word not in _DATE_WORDS]
    return prefixed("received:", words) + (_host_tokens("received:", text) if "." in text else [])


def _message_id_tokens(value: str) -> list[str]:
    """Mail programs differ in how they shape an id; the id itself says nothing."""
    outline = value.partition("@")[0].strip("<[] ").encode("ascii", "ignore").translate(_TO_OUTLINE)
    return _outline_tokens(outline[:60]) + _host_tokens("message-id:", _after_at(value))[-1:]


@lru_cache(maxsize=1 << 12)
def _outline_tokens(outline: bytes) -> list[str]:
    exact = re.sub(r"[^x$.%+=_-]", "", outline.decode())
    return prefixed("message-id:", list(dict.fromkeys([exact, re.sub("x+", "x", exact)])))


def _after_at(address: str) -> str:
    pieces = address.rpartition("@")[2].encode().translate(_TO_HOSTS).split()
    return pieces[0].decode() if pieces else ""
