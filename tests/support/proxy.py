"""A real HTTP proxy on loopback."""

from tests.support.daemon import Daemon, program


class Tinyproxy(Daemon):
    """It asks for a password. As most do, it tunnels only to the ports that it is told of."""

    def __init__(self, *tunnel_ports):
        super().__init__()
        self.tunnel_ports = tunnel_ports or (443,)
        self.address = f"http://ada:sesame@127.0.0.1:{self.port}"

    def command(self):
        settings = [f"Port {self.port}", "Listen 127.0.0.1", "BasicAuth ada sesame"]
        settings += ["LogLevel Connect", *(f"ConnectPort {port}" for port in self.tunnel_ports)]
        (self.folder / "tinyproxy.conf").write_text("\n".join(settings) + "\n")
        return [program("tinyproxy"), "-d", "-c", self.folder / "tinyproxy.conf"]

    @property
    def asked(self):
        """The requests that it was sent, like "GET http://127.0.0.1:80/"."""
        lines = [line for line in self.log.read_text().splitlines() if "Request (file" in line]
        return [line.partition("): ")[2].removesuffix(" HTTP/1.1") for line in lines]
