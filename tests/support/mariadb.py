"""MariaDB of the test's own, with the database `shop`."""

import getpass
import subprocess

from tests.support.daemon import Daemon, program

PASSWORD = "Marker-maria-ü#1"


class MariaDb(Daemon):
    def command(self):
        options = ["--no-defaults", f"--datadir={self.folder}/data", f"--user={getpass.getuser()}"]
        options += ["--innodb-log-file-size=4M", "--innodb-flush-method=nosync"]
        subprocess.run(
            [program("mariadb-install-db"), *options, "--skip-test-db"],
            check=True,
            capture_output=True,
        )
        (self.folder / "start.sql").write_text(
            "SET NAMES utf8mb4;\nCREATE DATABASE shop CHARACTER SET utf8mb4;\n"
            f"CREATE USER ada@'%' IDENTIFIED BY '{PASSWORD}';\nGRANT ALL ON shop.* TO ada@'%';\n"
        )
        place = [
            f"--port={self.port}",
            "--bind-address=127.0.0.1",
            f"--socket={self.folder}/socket",
        ]
        return [program("mariadbd"), *options, *place, f"--init-file={self.folder}/start.sql"]
