import subprocess
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest
from delivery.dovecot import PASSWORD, USER, Dovecot
from delivery.programs import program
from delivery.spamd_client import Server


@pytest.fixture
def dovecot(monkeypatch):
    """Not yet started. The `imap` commands log in to it by default."""
    program("dovecot")
    monkeypatch.setenv("TEXTNB_IMAP_HOST", "127.0.0.1")
    monkeypatch.setenv("TEXTNB_IMAP_USER", USER)
    monkeypatch.setenv("TEXTNB_IMAP_PASSWORD", PASSWORD)
    # pytest's own folders can be too deep for a socket's name.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        server = Dovecot(Path(folder))
        yield server
        server.kill()
        for log in server.root.glob("log"):
            print(log.read_text(errors="replace"))


@pytest.fixture
def imap(dovecot, textnb):
    """Run an `imap` command over TLS, against a Dovecot with an empty Junk folder."""
    dovecot.start("")
    dovecot.add("Junk")

    def run(command, *arguments, **options):
        place = ["--port", dovecot.tls_port, "--ca-file", dovecot.certificate]
        return textnb("imap", command, *place, *arguments, **options)

    return run


@pytest.fixture
def serve(executable):
    """Start `textnb serve` on a free port. At the end it must stop cleanly."""
    servers = []

    def start(*arguments, listen="127.0.0.1:0"):
        command = [executable, "serve", "--listen", listen, *map(str, arguments)]
        process = stack.enter_context(subprocess.Popen(command, stderr=subprocess.PIPE, text=True))
        stack.callback(process.kill)
        for line in process.stderr:
            if "listening on" in line:
                servers.append(Server(process, line.split()[-1]))
                return servers[-1]
        pytest.fail("the server did not start")

    with ExitStack() as stack:
        yield start
        for process, _ in servers:
            if process.poll() is None:
                process.terminate()
                assert process.wait(30) == 0
            assert "Traceback" not in process.stderr.read()
