"""The MIME structure of a message and the bytes of its parts."""

import binascii
import re

from fast_mail_parser import MimeStructureError, ParseError, parse_email_tree
from fast_mail_parser import PyLazyMimePart as Part

from textnb.errors import InputError
from textnb.limits import MAX_MESSAGE_BYTES, MAX_MIME_DEPTH

__all__ = ["Part", "header", "parameter", "parse_parts", "payload", "undivided_body"]

# The parser overflows the C stack on tens of thousands of nested parts.
MAX_MIME_PARTS = 5_000
TOO_DEEP = f"MIME parts are nested more than {MAX_MIME_DEPTH} deep"

# The parser rejects damaged base64 and drops 8-bit bytes from quoted-printable. It leaves the
# bytes alone when it finds no encoding, so the header is renamed and `payload` decodes.
_ENCODING_HEADER = re.compile(rb"\ncontent-transfer-encoding", re.IGNORECASE)
_RENAMED_HEADER = "Content-Transfer-Encoding-"


def parse_parts(raw: bytes) -> Part:
    if len(raw) > MAX_MESSAGE_BYTES:
        raise InputError(f"the message is larger than {MAX_MESSAGE_BYTES >> 20} MiB")
    if (
        len(raw) > 12 * MAX_MIME_PARTS
        and raw.count(b"\n--") > MAX_MIME_PARTS
        and raw.lower().count(b"content-type") > MAX_MIME_PARTS
    ):
        raise InputError(f"the message has more than {MAX_MIME_PARTS:,} MIME parts")
    raw = raw.removeprefix(b"\xef\xbb\xbf").lstrip()
    if b"\n" not in raw:
        raw = raw.replace(b"\r", b"\n")
    # A first header of our own lets a message start with a `From ` line, or with its text.
    prepared = _ENCODING_HEADER.sub(b"\n" + _RENAMED_HEADER.encode(), b"X:\n" + raw)
    try:
        try:
            return parse_email_tree(prepared, mode="lazy")
        except MimeStructureError:
            raise InputError(TOO_DEEP) from None
        except ParseError:
            return parse_email_tree(_mend_headers(prepared), mode="lazy")
    except ParseError as error:
        raise InputError(f"the message's structure is damaged: {error}") from None


def _mend_headers(raw: bytes) -> bytes:
    """Mend what the parser rejects: a stray carriage return, and a part that starts indented."""
    return re.sub(rb"(\n(?:--[^\n]*)?\n)(?=[ \t])", rb"\1\n", raw.replace(b"\r", b""))


def header(part: Part, name: str) -> str:
    """The first value of the header with this lower-case name."""
    headers = part.headers
    for spelling in (name.title(), name.capitalize()):
        if spelling in headers:
            return headers[spelling][0]
    return next((values[0] for key, values in headers.items() if key.lower() == name), "")


def parameter(part: Part, name: str) -> str:
    """A parameter of the part's Content-Type, in lower case."""
    after = header(part, "content-type").lower().partition(name)[2]
    return after.partition(";")[0].strip("=\"' \t")


def payload(part: Part) -> bytes:
    content = part.content or b""
    encoding = part.headers.get(_RENAMED_HEADER, [""])[0].strip().lower()
    if encoding == "quoted-printable":
        return binascii.a2b_qp(content)
    if encoding == "base64":
        return _decode_base64(content)
    return content


def undivided_body(raw: bytes) -> Part:
    """Read a message whose declared boundary never appears as if it had declared none."""
    return parse_parts(re.sub(rb"(?i)multipart/", b"damaged/", raw))


def _decode_base64(content: bytes) -> bytes:
    """Decode up to the first line that is not base64, and keep the rest as it is."""
    encoded = re.match(rb"(?:[A-Za-z0-9+/]*+=*+[ \t]*+(?:[\r\n]++|\Z))*+", content)
    end = encoded.end() if encoded else 0
    decoded = []
    for run in content[:end].translate(None, b" \t\r\n").split(b"="):
        # One character left over is less than a byte.
        decoded.append(binascii.a2b_base64(run[: len(run) - (len(run) % 4 == 1)] + b"=="))
    footer = content[end:]
    return b"".join(decoded) + (b"\n" + footer if footer else b"")
