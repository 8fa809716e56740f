"""Connects to a server over verified TLS, and logs in."""

import getpass
import os
import ssl
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from hashlib import sha256
from ipaddress import ip_address

from imapclient import IMAPClient
from imapclient.exceptions import IMAPClientAbortError, IMAPClientError, LoginError

from textnb.errors import TextnbError, UsageError, describe

SECRET_VARIABLE = "TEXTNB_IMAP_PASSWORD"
_TIMEOUT_SECONDS = 120


class ServerError(TextnbError):
    """A failure that may be over at the next attempt."""


@dataclass
class Login:
    host: str
    user: str
    port: int | None = None
    security: str = "tls"
    ca_file: str | None = None
    oauth2: bool = False
    password_command: str | None = None
    _typed: str = field(default="", repr=False)

    def state_path(self, model_path: str) -> str:
        account = sha256(os.fsencode(f"{self.user}\0{self.host}".lower())).hexdigest()[:12]
        return f"{model_path}.imap-{account}"

    @contextmanager
    def session(self) -> Iterator[IMAPClient]:
        """A client that is logged in. Whatever fails in the connection becomes one line."""
        context, secret = self._tls_context(), self._secret()
        port = self.port or (993 if self.security == "tls" else 143)
        client = None
        try:
            client = IMAPClient(
                self.host,
                port,
                ssl=self.security == "tls",
                ssl_context=context,
                timeout=_TIMEOUT_SECONDS,
            )
            client.normalise_times = False
            if self.security == "starttls":
                client.starttls(context)
            self._log_in(client, secret)
            yield client
            with suppress(IMAPClientError, OSError):
                client.logout()
        except ssl.SSLCertVerificationError as error:
            raise ServerError(
                f"{self.host}: its certificate is not trusted ({error.verify_message}); "
                "if it is your own, name it with --ca-file"
            ) from None
        except (IMAPClientError, OSError) as error:
            if isinstance(error, OSError) and error.filename:
                raise
            cause = describe(error) if isinstance(error, OSError) else str(error)
            raise _failure(f"{self.host}:{port}", error, cause.replace(secret, "***")) from None
        finally:
            if client:
                # Not CLOSE, which would expunge the mail that the user has marked as deleted.
                with suppress(OSError):
                    client.shutdown()

    def _log_in(self, client: IMAPClient, secret: str) -> None:
        if self.oauth2 and client.has_capability("AUTH=XOAUTH2"):
            client.oauth2_login(self.user, secret)
        elif self.oauth2:
            client.oauthbearer_login(self.user, secret)
        elif client.has_capability("AUTH=PLAIN") or not (self.user + secret).isascii():
            client.plain_login(self.user, secret)
        else:
            client.login(self.user, secret)

    def _tls_context(self) -> ssl.SSLContext | None:
        if self.security == "none":
            if not _is_loopback(self.host):
                raise UsageError("--security none is only for localhost or a loopback address")
            return None
        try:
            return ssl.create_default_context(cafile=self.ca_file)
        except OSError as error:
            raise TextnbError(f"{self.ca_file}: no certificates: {describe(error)}") from None

    def _secret(self) -> str:
        """A command runs again for each connection, because tokens expire."""
        if self.password_command:
            done = subprocess.run(self.password_command, shell=True, stdout=subprocess.PIPE)
            lines = done.stdout.decode(errors="replace").splitlines()
            if done.returncode or not (lines and lines[0]):
                raise ServerError("the password command failed, or printed nothing")
            return lines[0]
        secret = os.environ.get(SECRET_VARIABLE, "").rstrip("\r\n") or self._typed
        if not secret and sys.stdin and sys.stdin.isatty():
            with suppress(EOFError):
                name = "Token" if self.oauth2 else "Password"
                secret = self._typed = getpass.getpass(f"{name} for {self.user}: ")
        if not secret:
            raise UsageError(f"no password: use --password-command, or set {SECRET_VARIABLE}")
        if not secret.isprintable():
            raise UsageError("the password has a line break or another control character")
        return secret


def _failure(server: str, error: Exception, cause: str) -> TextnbError:
    # IMAPClient reports a connection that breaks during the login as a failed login too.
    lost = isinstance(error.__context__ or error, IMAPClientAbortError)
    if isinstance(error, LoginError) and not lost and "UNAVAILABLE" not in cause:
        # Trying a wrong password again and again could lock the account.
        return TextnbError(f"{server}: the login was refused: {cause}")
    return ServerError(f"{server}: {cause}")


def _is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False
