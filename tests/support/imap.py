"""Dovecot, a real IMAP server. Any username signs in with `PASSWORD`, to a mailbox of its own."""

import grp
import imaplib
import os
import pwd

from tests.support.daemon import Daemon, program
from tests.support.server import free_port

PASSWORD = "Marker-imap-7f3a"
SETTINGS = """
base_dir = {folder}/run
state_dir = {folder}/state
log_path = /dev/stderr
protocols = imap
listen = 127.0.0.1
ssl_cert = <{folder}/certificate.pem
ssl_key = <{folder}/certificate.pem
disable_plaintext_auth = no
auth_failure_delay = 0
first_valid_uid = 1
default_internal_user = {user}
default_internal_group = {group}
default_login_user = {user}
mail_location = maildir:{folder}/mail/%u
passdb {{
  driver = static
  args = password={password} nodelay=y
}}
userdb {{
  driver = static
  args = uid={user} gid={group} home={folder}/mail/%u
}}
service anvil {{
  chroot =
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
service imap-login {{
  chroot =
  inet_listener imap {{
    port = {port}
  }}
  inet_listener imaps {{
    port = {tls_port}
  }}
}}
"""


class Dovecot(Daemon):
    """`port` is plain, with STARTTLS, and `tls_port` has TLS from the start."""

    def __init__(self, certificate):
        super().__init__()
        self.certificate, self.tls_port = certificate, free_port()

    def command(self):
        # Dovecot does not touch mail as root.
        user = pwd.getpwuid(os.getuid()) if os.getuid() else pwd.getpwnam("nobody")
        self.folder.chmod(0o755)
        (self.folder / "mail").mkdir()
        os.chown(self.folder / "mail", user.pw_uid, user.pw_gid)
        self.certificate.private_key_and_cert_chain_pem.write_to_path(
            self.folder / "certificate.pem"
        )
        names = {"user": user.pw_name, "group": grp.getgrgid(user.pw_gid).gr_name}
        settings = SETTINGS.format(**vars(self), **names, password=PASSWORD)
        (self.folder / "dovecot.conf").write_text(settings)
        return [program("dovecot"), "-F", "-c", self.folder / "dovecot.conf"]

    def put(self, username, *messages, arrived=None):
        with imaplib.IMAP4("127.0.0.1", self.port) as client:
            client.login(username, PASSWORD)
            for message in messages:
                assert client.append("INBOX", None, arrived, message.as_bytes())[0] == "OK"
