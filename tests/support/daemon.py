"""A server program on a free loopback port, with a folder of its own."""

import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

from tests.support.engine import eventually
from tests.support.server import free_port

TOOLS = Path(__file__).parents[2] / ".tools"


def program(name):
    path = os.pathsep.join([os.environ["PATH"], "/usr/sbin", str(TOOLS / "node_modules/.bin")])
    found = shutil.which(name, path=path)
    assert found, f"{name} is not installed. Run scripts/install-test-services.sh."
    return found


class Daemon:
    def __init__(self):
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"

    def command(self):
        """Write what the program needs into `folder`, and give its arguments."""
        raise NotImplementedError

    def prepare(self):
        """Called once the program listens."""

    def __enter__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="blockwright-daemon-"))
        self.log = self.folder / "output.log"
        with self.log.open("w") as log:
            arguments = list(map(str, self.command()))
            self.process = subprocess.Popen(
                arguments, cwd=self.folder, stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )
        try:
            eventually(self._listens, 120)
            self.prepare()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.process.terminate()
        try:
            self.process.wait(10)
        except subprocess.TimeoutExpired:
            self.process.kill()
        shutil.rmtree(self.folder, ignore_errors=True)

    def _listens(self):
        assert self.process.poll() is None, self.log.read_text()
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0
