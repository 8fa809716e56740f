"""Opens the sockets that `--listen` names."""

import os
import socket
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from textnb.errors import TextnbError, UsageError, describe


@contextmanager
def listening(address: str) -> Iterator[socket.socket]:
    """Listen on HOST:PORT, on a bare PORT of loopback, or on a path, which has a slash."""
    try:
        listener = _unix(address) if "/" in address else _tcp(address)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else describe(error)
        raise TextnbError(
            f"cannot listen on {address}: {cause}; name another address with --listen"
        ) from None
    try:
        yield listener
    finally:
        listener.close()
        if "/" in address:
            with suppress(OSError):
                os.unlink(address)


def name_of(listener: socket.socket) -> str:
    if listener.family == socket.AF_UNIX:
        return str(listener.getsockname())
    host, port, *_ = listener.getsockname()
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def _tcp(address: str) -> socket.socket:
    host, _, port = address.rpartition(":")
    if not (port.isascii() and port.isdigit() and len(port) < 6 and int(port) < 1 << 16):
        raise UsageError(f"--listen takes HOST:PORT or a path with a slash, not {address!r}")
    try:
        found = socket.getaddrinfo(host.strip("[]") or "127.0.0.1", port, type=socket.SOCK_STREAM)
    except UnicodeError:
        raise UsageError(f"{host!r} is not a host name") from None
    # Of a name's addresses, such as localhost's two, every client can reach the IPv4 one.
    family, *_, place = min(found, key=lambda each: each[0])
    listener = socket.create_server(place, family=family, backlog=socket.SOMAXCONN)
    if hasattr(socket, "TCP_DEFER_ACCEPT"):
        # The server then wakes once for a request, and not for its connection too.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_DEFER_ACCEPT, 1)
    return listener


def _unix(path: str) -> socket.socket:
    # A killed server leaves its socket behind. A live one, or any other file, is left alone.
    if os.path.exists(path) and stat.S_ISSOCK(os.stat(path).st_mode):
        with socket.socket(socket.AF_UNIX) as probe:
            try:
                probe.connect(path)
            except ConnectionRefusedError:
                os.unlink(path)
    return socket.create_server(path, family=socket.AF_UNIX, backlog=socket.SOMAXCONN)
