"""Storage servers on loopback: moto for S3, Azurite, OpenSSH, and a stand-in for Google Drive."""

import base64
import getpass
import os
import subprocess
import sys
from functools import cached_property
from pathlib import Path

from tests.support.daemon import Daemon, program
from tests.support.web import Reply, Web


class S3(Daemon):
    """It checks no signatures, so any key will do."""

    bucket, key_id, secret_key = "files", "test-key-id", "test-secret-key"

    def command(self):
        return [sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", self.port]

    def prepare(self):
        self.client.create_bucket(Bucket=self.bucket)

    @cached_property
    def client(self):
        import boto3

        session = boto3.Session(self.key_id, self.secret_key, region_name="us-east-1")
        return session.client("s3", endpoint_url=self.url)

    def read(self, key):
        return self.client.get_object(Bucket=self.bucket, Key=key)["Body"].read()


class Azurite(Daemon):
    account, container = "tests", "files"
    key = base64.b64encode(b"Marker-azure-key-for-tests").decode()

    def command(self):
        self.url += f"/{self.account}"
        accounts = f"AZURITE_ACCOUNTS={self.account}:{self.key}"
        options = "--inMemoryPersistence --disableTelemetry --skipApiVersionCheck --silent".split()
        place = ["--blobHost", "127.0.0.1", "--blobPort", self.port]
        return ["env", accounts, program("azurite-blob"), *place, *options]

    def prepare(self):
        from azure.storage.blob import BlobServiceClient

        account = {"account_name": self.account, "account_key": self.key}
        self.client = BlobServiceClient(self.url, account).create_container(self.container)

    def read(self, key):
        return self.client.download_blob(key).readall()


class Sshd(Daemon):
    """The user who runs the tests can sign in with `private_key`, for SFTP only."""

    username = getpass.getuser()

    def __init__(self, refused=""):
        """`refused` names the SFTP requests that this server does not have."""
        super().__init__()
        self._sftp = f"internal-sftp -P {refused}" if refused else "internal-sftp"

    def command(self):
        for name, kind in (("host", "ed25519"), ("host_rsa", "rsa"), ("user", "ed25519")):
            arguments = ["-q", "-t", kind, "-N", "", "-f", self.folder / name]
            subprocess.run([program("ssh-keygen"), *arguments], check=True)
        self.private_key = (self.folder / "user").read_text()
        if os.getuid() == 0:
            Path("/run/sshd").mkdir(exist_ok=True)  # As root, it does not start without this.
        settings = f"""
            ListenAddress 127.0.0.1:{self.port}
            HostKey {self.folder}/host
            HostKey {self.folder}/host_rsa
            AuthorizedKeysFile {self.folder}/user.pub
            PidFile none
            StrictModes no
            PasswordAuthentication no
            KbdInteractiveAuthentication no
            DisableForwarding yes
            Subsystem sftp {self._sftp}
            ForceCommand {self._sftp}
        """
        (self.folder / "sshd_config").write_text(settings)
        return [program("sshd"), "-D", "-e", "-f", self.folder / "sshd_config"]

    def public_key(self, name):
        return (self.folder / f"{name}.pub").read_text()


class PasswordSftp(Daemon):
    """rclone's server, because OpenSSH takes only the passwords of the machine's own accounts."""

    password = "pass wörd&1"

    def command(self):
        (self.folder / "files").mkdir()
        account = ["--user", "ada", "--pass", self.password, "--authorized-keys", ""]
        own = ["--addr", f"127.0.0.1:{self.port}", "--config", "", "--cache-dir", self.folder]
        return [program("rclone"), "serve", "sftp", self.folder / "files", *account, *own]


class Drive(Web):
    """The parts of Google Drive's API that an upload uses. It has the folder `shared`."""

    token = "Marker-drive-token"

    def __init__(self):
        super().__init__()
        self.files, self._begun = {}, {}
        self.routes = {
            "/token": {"access_token": self.token, "expires_in": 3599},
            "/drive/v3/files/generateIds": self._signed_in(self._new_id),
            "/upload/drive/v3/files": self._signed_in(self._upload),
        }

    def _signed_in(self, route):
        wanted = f"Bearer {self.token}"
        return lambda sent: (
            route(sent) if sent.headers["Authorization"] == wanted else Reply("", 401)
        )

    def _new_id(self, request):
        return {"ids": [f"id{len(self.received)}"]}

    def _upload(self, request):
        if request.method == "PUT":
            file = self._begun[request.query["upload_id"]]
            self.files[file["id"]] = file | {"content": request.body}
            return file
        file = request.json
        if file.get("parents", ["shared"]) != ["shared"]:
            return Reply({"error": {"code": 404, "message": "File not found."}}, 404)
        if file["id"] in self.files:
            return Reply({"error": {"code": 409}}, 409)
        self._begun[file["id"]] = file
        return Reply(headers={"Location": f"{self.url}{request.path}?upload_id={file['id']}"})


class Samba(Daemon):
    """The shares `files` and `readonly`, for the user who runs the tests."""

    username, password = getpass.getuser(), "pass wörd&1"

    def command(self):
        self.share = self.folder / "share"
        self.share.mkdir()
        own = ["private dir", "lock directory", "state directory", "cache directory"]
        own += ["pid directory", "ncalrpc dir"]
        folders = "\n".join(f"{name} = {self.folder}/{name.split()[0]}" for name in own)
        for name in own:
            (self.folder / name.split()[0]).mkdir(mode=0o755)
        settings = self.folder / "smb.conf"
        settings.write_text(f"""
            [global]
            {folders}
            interfaces = 127.0.0.1
            bind interfaces only = yes
            smb ports = {self.port}
            log file = {self.folder}/smbd.log
            disable netbios = yes
            load printers = no
            disable spoolss = yes
            [files]
            path = {self.share}
            read only = no
            [readonly]
            path = {self.share}
        """)
        add = [program("pdbedit"), "-s", settings, "-a", "-t", "-u", self.username]
        typed = f"{self.password}\n{self.password}\n".encode()
        subprocess.run(add, input=typed, check=True, capture_output=True)
        # As it ends, it signals its whole process group. So it gets one of its own.
        return [program("setsid"), program("smbd"), "-F", "--no-process-group", "-s", settings]
