"""A real SMTP server on loopback."""

import contextlib
import email
import email.policy
import ssl
import subprocess

from aiosmtpd.controller import Controller

from fallback_worker.models import Channel
from tests.support.product import free_port
from tests.support.programs import require


def self_signed(pem):
    """Writes a key and certificate for 127.0.0.1 to `pem`, and returns a server's TLS context with them."""
    request = "req -x509 -newkey ed25519 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([require("openssl"), *request.split(), "-keyout", pem, "-out", pem], check=True)
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    tls.load_cert_chain(pem)
    return tls


class MailServer(contextlib.AbstractContextManager):
    """`inbox` keeps what it accepted. Set `answer` to turn mail away. It refuses any `unknown@`, and defers `busy`."""

    def __init__(self, **options):
        self.inbox, self.answer, self.port = [], "250 OK", free_port()
        self.busy, self.envelopes = set(), []
        self.security = "starttls" if "tls_context" in options else "none"
        self._controller = Controller(self, hostname="127.0.0.1", port=self.port, server_hostname="test", **options)
        self._controller.start()

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address.startswith("unknown@"):
            return "550 No such user"
        if address in self.busy:
            return "450 Try later"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        if self.answer.startswith("250"):
            self.envelopes.append(envelope.rcpt_tos)
            self.inbox.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return self.answer

    @property
    def subjects(self):
        return [mail["Subject"].strip() for mail in self.inbox]

    def channel(self, **fields):
        where = {"host": "127.0.0.1", "port": self.port, "security": self.security}
        who = {"sender": "labelkeep@example.com", "recipients": ["admin@example.com"]}
        return Channel.objects.create(name="mail", **where | who | fields)

    def __exit__(self, *exception):
        self._controller.stop()
