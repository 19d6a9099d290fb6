"""Enough of SQL Server's protocol (MS-TDS) to sign in over TLS. It understands no SQL."""

import socketserver
import ssl
import struct
import threading
from contextlib import suppress

REPLY, CANCEL, TRANSACTION, PRELOGIN = 4, 6, 14, 18
COMMIT = 7


def token(kind, content):
    return struct.pack("<BH", kind, len(content)) + content


def wide(text, length="B"):
    return struct.pack(f"<{length}", len(text)) + text.encode("utf-16-le")


def done(count=0):
    return struct.pack("<BHHQ", 0xFD, 0x10, 0, count)


def one_value(text):
    column = struct.pack("<BHIHBH", 0x81, 1, 0, 1, 0xE7, 200) + b"\x09\x04\xd0\x00\x34" + wide("n")
    row = b"\xd1" + struct.pack("<H", 2 * len(text)) + text.encode("utf-16-le") if text else b""
    return column + row + done(len(row) and 1)


class SqlServer(socketserver.ThreadingTCPServer):
    """`heard` is each request as text, and COMMIT."""

    daemon_threads = True

    def __init__(self, tls):
        super().__init__(("127.0.0.1", 0), _Session)
        self.tls, self.heard, self.permission, self.sends_on_to = tls, [], "", None
        self.port = self.server_address[1]

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Session(socketserver.BaseRequestHandler):
    tls = None

    def handle(self):
        with suppress(OSError, struct.error):
            self.receive()
            self.send(REPLY, struct.pack(">BHHBB", 1, 6, 1, 0xFF, 1))
            self.shake_hands()
            self.receive()
            self.send(REPLY, self.welcome())
            while True:
                self.send(REPLY, self.answer(*self.receive()))

    def shake_hands(self):
        self.incoming, self.outgoing = ssl.MemoryBIO(), ssl.MemoryBIO()
        tls = self.server.tls.wrap_bio(self.incoming, self.outgoing, server_side=True)
        while not self.tls:
            self.incoming.write(self.receive()[1])
            try:
                tls.do_handshake()
            except ssl.SSLWantReadError:
                self.send(PRELOGIN, self.outgoing.read())
            else:
                self.send(PRELOGIN, self.outgoing.read())
                self.tls = tls

    def welcome(self):
        tokens = token(0xAD, b"\x01\x74\x00\x00\x04" + wide("Stand-in") + b"\x10\x00\x00\x01")
        if port := self.server.sends_on_to:
            route = struct.pack("<BH", 0, port) + wide("127.0.0.1", "H")
            tokens += token(0xE3, struct.pack("<BH", 20, len(route)) + route + b"\0\0")
        return tokens + token(0xE3, b"\x07\x05\x09\x04\xd0\x00\x34\x00") + done()

    def answer(self, kind, content):
        if kind == CANCEL:
            return struct.pack("<BHHQ", 0xFD, 0x20, 0, 0)
        content = content[struct.unpack_from("<I", content)[0] :]
        if kind == TRANSACTION:
            self.server.heard += ["COMMIT"] if content[0] == COMMIT else []
            return token(0xE3, b"\x08\x08" + struct.pack("<Q", 1) + b"\0") + done()
        self.server.heard.append(text := content.replace(b"\0", b"").decode("latin-1"))
        if "fn_my_permissions" in text:
            return one_value(self.server.permission)
        if "UPDATE" in text:
            return done(3)
        return one_value("READ COMMITTED") if "SELECT" in text else done()

    def receive(self):
        content, is_last = b"", False
        while not is_last:
            kind, status, length = struct.unpack(">BBH4x", self.read(8))
            content, is_last = content + self.read(length - 8), status & 1
        return kind, content

    def read(self, count):
        data = b""
        while len(data) < count:
            try:
                part = (self.tls.read if self.tls else self.request.recv)(count - len(data))
            except ssl.SSLWantReadError:
                self.incoming.write(part := self.request.recv(65536))
            else:
                data += part
            if not part:
                raise ConnectionError
        return data

    def send(self, kind, content):
        packet = struct.pack(">BBH4x", kind, 1, len(content) + 8) + content
        if self.tls:
            self.tls.write(packet)
            packet = self.outgoing.read()
        self.request.sendall(packet)
