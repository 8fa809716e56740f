"""Takes connections, and bounds what they cost in time, memory and number."""

import asyncio
import signal
import socket
import time
from collections.abc import Callable, Sequence
from ipaddress import IPv4Network, IPv6Network, ip_address
from typing import NamedTuple, cast

from textnb.delivery.spamd.requests import (
    FORBIDDEN,
    MALFORMED,
    TRY_LATER,
    Head,
    Refusal,
    check_size,
    parse_head,
)
from textnb.delivery.spamd.service import Policy, Service

_BACKLOG = 256
_HELD_BYTES = 1 << 30
"""Of all requests and unsent replies together."""
_SLOW_SECONDS = 2
"""A client that takes longer loses its place when the server is full."""
_GRACE_SECONDS = 10
_WORK_SECONDS = 600


class Bounds(NamedTuple):
    seconds: float
    """For sending a request, and again for reading the reply."""
    connections: int
    networks: Sequence[IPv4Network | IPv6Network] = ()
    """If any are given, clients elsewhere are refused."""


def serve(
    listeners: list[socket.socket], policy: Policy, bounds: Bounds, ready: Callable[[], None]
) -> None:
    """Answer requests until SIGTERM or SIGINT."""
    asyncio.run(_Server(Service(policy), bounds).run(listeners, ready))


class _Server:
    def __init__(self, service: Service, bounds: Bounds) -> None:
        self.service = service
        self.bounds = bounds
        self.connections: dict[_Connection, None] = {}
        """The oldest first."""
        self.held_bytes = 0

    async def run(self, listeners: list[socket.socket], ready: Callable[[], None]) -> None:
        loop, stop = asyncio.get_running_loop(), asyncio.Event()
        for number in (signal.SIGTERM, signal.SIGINT):
            loop.add_signal_handler(number, stop.set)
        # Init scripts send spamd a SIGHUP to reload, and there is nothing to reload.
        loop.add_signal_handler(signal.SIGHUP, lambda: None)
        servers = [
            await loop.create_server(lambda: _Connection(self), sock=each, backlog=_BACKLOG)
            for each in listeners
        ]
        ready()
        await stop.wait()
        for server in servers:
            server.close()
        deadline = time.monotonic() + _GRACE_SECONDS
        while True:
            await asyncio.sleep(0.02)
            if time.monotonic() > deadline or not any(each.is_busy for each in self.connections):
                break
        for connection in list(self.connections):
            connection.drop()

    def admit(self, connection: "_Connection", peer: object) -> None:
        if self.bounds.networks and isinstance(peer, tuple):
            address = ip_address(peer[0])
            if not any(address in network for network in self.bounds.networks):
                raise Refusal(FORBIDDEN, "This host is not allowed")
        if len(self.connections) >= self.bounds.connections:
            slow = next((each for each in self.connections if each.is_slow), None)
            if slow is None:
                raise Refusal(TRY_LATER, "Too many connections")
            slow.drop()
        self.connections[connection] = None


class _Connection(asyncio.Protocol):
    """One request and its reply."""

    def __init__(self, server: _Server) -> None:
        self._server = server
        self._max_bytes = server.service.policy.max_bytes
        self._request = bytearray()
        self._head: Head | None = None
        self._held_bytes = 0
        self._opened = time.monotonic()
        self._job: asyncio.Task[None] | None = None
        self._timer: asyncio.TimerHandle | None = None
        self._replied = self._client_done = False

    @property
    def is_slow(self) -> bool:
        return self._job is None and time.monotonic() - self._opened > _SLOW_SECONDS

    @property
    def is_busy(self) -> bool:
        """Whether dropping it now would cost a client its answer."""
        if self._replied:
            return self._transport.get_write_buffer_size() > 0
        return bool(self._request) or not self.is_slow

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        try:
            self._server.admit(self, transport.get_extra_info("peername"))
        except Refusal as refusal:
            self._reply(refusal.reply())
            self._allow(0.1)
        else:
            self._allow(self._server.bounds.seconds)

    def data_received(self, data: bytes) -> None:
        if not (self._replied or self._job):
            self._request += data
            self._hold(len(self._request))
            self._advance()

    def eof_received(self) -> bool:
        self._client_done = True
        if not (self._replied or self._job):
            self._advance()
        elif self._replied:
            self._transport.close()
        return True

    def connection_lost(self, exc: Exception | None) -> None:
        self._server.connections.pop(self, None)
        self._hold(0)
        if self._timer:
            self._timer.cancel()
        if self._job:
            self._job.cancel()

    def drop(self) -> None:
        if not self._replied:
            self._reply(Refusal(TRY_LATER, "Timed out").reply())
        self._server.connections.pop(self, None)
        self._transport.abort()

    def _advance(self) -> None:
        try:
            head = self._head = self._head or parse_head(self._request, self._max_bytes)
            if head is None:
                if self._client_done:
                    raise Refusal(MALFORMED, "Bad header line: the request is cut short")
                return
            received = len(self._request) - head.size
            if head.length is None:
                check_size(received, self._max_bytes)
            if not self._client_done and (head.length is None or received < head.length):
                if self._server.held_bytes > _HELD_BYTES:
                    raise Refusal(TRY_LATER, "Too much mail at once")
                return
            reply = self._server.service.answer_at_once(head, self._request)
        except Refusal as refusal:
            reply = refusal.reply()
        if reply is not None:
            self._reply(reply)
        elif self._head:
            self._allow(_WORK_SECONDS)
            self._job = asyncio.create_task(self._work(self._head))

    async def _work(self, head: Head) -> None:
        reply = await self._server.service.answer_in_time(head, self._request)
        self._job = None
        self._reply(reply)

    def _reply(self, reply: bytes) -> None:
        if self._replied:
            return
        self._replied, self._request = True, bytearray()
        self._transport.write(reply)
        self._hold(self._transport.get_write_buffer_size())
        self._allow(self._server.bounds.seconds)
        if self._client_done:
            self._transport.close()
            return
        # Closing with input unread resets the connection, and the client may lose the reply.
        try:
            self._transport.write_eof()
        except OSError:
            self._transport.abort()

    def _hold(self, size: int) -> None:
        self._server.held_bytes += size - self._held_bytes
        self._held_bytes = size

    def _allow(self, seconds: float) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = asyncio.get_running_loop().call_later(seconds, self.drop)
