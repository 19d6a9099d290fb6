"""`file_upload` to an SFTP server."""

from urllib.parse import quote

from blocks.services.storage.base import Store
from blocks.services.storage.paths import explained, folders_in

HOST_KEYS = "sftp host keys"


class Sftp(Store):
    required = ("sftp_host", "sftp_username")
    account_fields = ("sftp_username", "sftp_password")

    @property
    def place(self) -> str:
        return f"sftp://{self.options.sftp_host}:{self.options.sftp_port}"

    async def put(self, name: str, content: bytes, unique: str) -> str:
        from blocks.services.storage.sftp_store import Account, open_sftp

        options = self.options
        is_key = "PRIVATE KEY" in self.password
        account = Account(
            options.sftp_host or "",
            options.sftp_port,
            self.username,
            self.password,
            options.sftp_private_key or (self.password if is_key else ""),
            options.sftp_private_key_passphrase or "",
            options.sftp_host_key or await self.ctx.recall(HOST_KEYS, self.place, ""),
            host_key_field="sftp_host_key",
        )
        folder = options.sftp_remote_path or options.path or ""
        path = "/".join([*folders_in(folder), name])
        root = "/" if folder.startswith("/") else "."
        with explained(self.place, path):
            async with open_sftp(self.ctx.network, account, root, follows_links=True) as store:
                await store.write(path, content, replace=True)
        if not account.host_key:
            seen = store.host_key
            self.ctx.log(f"The host key of {self.place} is {seen}. Later runs accept no other.")
            self.ctx.remember(HOST_KEYS, self.place, seen)
        return self.place + quote(store.full(path))
