"""Speaks to a running `textnb serve`, byte by byte or through spamc."""

import socket
import subprocess
from typing import NamedTuple

from delivery.programs import program


def request(verb, raw, *headers, version="1.5"):
    lines = [f"{verb} SPAMC/{version}", f"Content-length: {len(raw)}", *headers, "", ""]
    return "\r\n".join(lines).encode() + raw


def read_all(client):
    with client, client.makefile("rb") as stream:
        return stream.read()


class Server(NamedTuple):
    process: subprocess.Popen
    address: str

    @property
    def port(self):
        return int(self.address.rpartition(":")[2])

    def connect(self):
        return socket.create_connection(("127.0.0.1", self.port), timeout=60)

    def ask(self, data, *, end=False):
        client = self.connect()
        client.sendall(data)
        if end:
            client.shutdown(socket.SHUT_WR)
        return read_all(client)

    def spamc(self, *arguments, input=b""):
        on_path = "/" in self.address
        place = ["-U", self.address] if on_path else ["-d", "127.0.0.1", "-p", str(self.port)]
        command = [program("spamc"), "-x", *place, *arguments]
        return subprocess.run(command, input=input, capture_output=True, timeout=60)
