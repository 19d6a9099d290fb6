"""An SFTP server, which must show the host key that is expected of it."""

import io
import socket
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING
from urllib.parse import quote

from blocks.errors import BlockError
from blocks.services.sockets import SILENCE_SECONDS, talk_in_thread
from blocks.services.storage.base import Store, folders_in, require_extra

if TYPE_CHECKING:
    import paramiko

HOST_KEYS = "sftp host keys"


class Sftp(Store):
    required = ("sftp_host", "sftp_username")
    account_fields = ("sftp_username", "sftp_password")

    @property
    def place(self) -> str:
        return f"sftp://{self.options.sftp_host}:{self.options.sftp_port}"

    async def put(self, name: str, content: bytes, unique: str) -> str:
        require_extra("paramiko", "sftp")
        options, ctx = self.options, self.ctx
        expected = options.sftp_host_key or await ctx.recall(HOST_KEYS, self.place)
        talk = partial(self._talk, expected, name, content)
        path, seen = await talk_in_thread(
            ctx.network, options.sftp_host or "", options.sftp_port, talk
        )
        if not expected:
            ctx.log(f"The host key of {self.place} is {seen}. Later runs accept no other.")
            ctx.remember(HOST_KEYS, self.place, seen)
        return self.place + quote(path)

    def _talk(
        self, expected: str | None, name: str, content: bytes, connection: socket.socket
    ) -> tuple[str, str]:
        import paramiko

        try:
            with paramiko.Transport(connection) as transport:
                _prefer_kind_of(expected or "", transport)
                transport.start_client(timeout=SILENCE_SECONDS)
                key = transport.get_remote_server_key()
                if expected and not {key.fingerprint, key.get_base64()} & set(expected.split()):
                    raise BlockError(
                        f"{self.place} showed the host key {key.fingerprint}, which is not the "
                        "one expected. Nothing was sent.",
                        hint="If the server's owner confirms it, put it in sftp_host_key.",
                        retryable=False,
                    )
                self._sign_in(transport)
                client = paramiko.SFTPClient.from_transport(transport)
                assert client
                channel = client.get_channel()
                assert channel
                channel.settimeout(SILENCE_SECONDS)  # Paramiko discards the socket's own.
                return self._write(client, name, content), key.fingerprint
        except paramiko.AuthenticationException:
            message = f"{self.place} refused the username, password or key."
            raise BlockError(message, hint="Check the credential.") from None
        except PermissionError:
            message = f'{self.place} does not let this account write "{name}" in that folder.'
            raise BlockError(message, hint="Check sftp_remote_path.") from None
        except (paramiko.SSHException, OSError, EOFError) as error:
            raise BlockError(f"The upload to {self.place} failed: {error}") from None

    def _sign_in(self, transport: "paramiko.Transport") -> None:
        import paramiko

        is_key = "PRIVATE KEY" in self.password
        if not (text := self.options.sftp_private_key or (self.password if is_key else "")):
            transport.auth_password(self.username, self.password)
            return
        for kind in (paramiko.Ed25519Key, paramiko.ECDSAKey, paramiko.RSAKey):
            try:
                key = kind.from_private_key(
                    io.StringIO(text), self.options.sftp_private_key_passphrase
                )
            except (paramiko.SSHException, ValueError):
                continue
            transport.auth_publickey(self.username, key)
            return
        hint = "Give all of its lines, and its passphrase if it has one."
        raise BlockError("The private key cannot be read.", hint=hint, retryable=False)

    def _write(self, client: "paramiko.SFTPClient", name: str, content: bytes) -> str:
        folder = self.options.sftp_remote_path or self.options.path or ""
        client.chdir("/" if folder.startswith("/") else ".")
        for part in folders_in(folder):
            try:
                client.chdir(part)
            except FileNotFoundError:
                client.mkdir(part)
                client.chdir(part)
        # Whoever watches the folder never sees half a file.
        draft = f".{name}.part"
        client.putfo(io.BytesIO(content), draft)
        try:
            client.posix_rename(draft, name)
        except OSError:  # Not every server has OpenSSH's rename, and the standard's cannot replace.
            _replace(client, draft, name)
        return f"{(client.getcwd() or '').rstrip('/')}/{name}"


def _replace(client: "paramiko.SFTPClient", draft: str, name: str) -> None:
    """The old file is only moved aside, until the new one stands under its name."""
    aside = f".{name}.old"
    try:
        client.stat(name)
    except FileNotFoundError:
        client.rename(draft, name)
        return
    with suppress(FileNotFoundError):
        client.remove(aside)
    client.rename(name, aside)
    try:
        client.rename(draft, name)
    except OSError:
        client.rename(aside, name)
        raise
    client.remove(aside)


def _prefer_kind_of(expected: str, transport: "paramiko.Transport") -> None:
    """A server has several keys, and shows the one of the kind that we ask for first."""
    words = set(expected.replace("ssh-rsa", "rsa-sha2-512 rsa-sha2-256").split())
    options = transport.get_security_options()
    options.key_types = sorted(options.key_types, key=lambda kind: kind not in words)
