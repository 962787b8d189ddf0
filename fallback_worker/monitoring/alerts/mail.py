"""E-mail through the channel's own SMTP server."""

import contextlib
import smtplib
import ssl
from collections.abc import Collection

from django.core.mail import EmailMessage
from django.core.mail.backends.smtp import EmailBackend
from django.core.mail.message import sanitize_address
from django.utils.translation import gettext as _

from fallback_worker.models import Channel
from fallback_worker.monitoring.alerts.message import TIMEOUT_S, Message, NotSent, PartlySent


def send(channel: Channel, message: Message, only: Collection[str] = ()) -> None:
    """`only` limits it to some of the channel's recipients."""
    server = EmailBackend(
        host=channel.host,
        port=channel.port,
        username=channel.username,
        password=channel.password,
        use_tls=channel.security == Channel.Security.STARTTLS,
        use_ssl=channel.security == Channel.Security.TLS,
        timeout=TIMEOUT_S,
    )
    body = f"{message.text}\n\n{message.link}".strip()
    headers = {"Auto-Submitted": "auto-generated"}  # No out-of-office replies.
    mail = EmailMessage(message.heading, body, channel.sender, channel.recipients, headers=headers)
    try:
        server.open()
        refused = _submit(server, mail, only)
    except (OSError, UnicodeError) as error:
        raise NotSent(_describe_error(error)) from None
    finally:
        with contextlib.suppress(OSError):  # An error on closing must not resend an accepted mail.
            server.close()
    if refused:
        raise PartlySent(refused)


def _submit(server: EmailBackend, mail: EmailMessage, only: Collection[str]) -> dict[str, int]:
    """Returns the recipients that were refused, which Django's own `send_messages` discards."""
    assert server.connection
    sender, *recipients = (sanitize_address(address, "utf-8") for address in (mail.from_email, *mail.to))
    recipients = [address for address in recipients if not only or address in only]
    refused = server.connection.sendmail(sender, recipients, mail.message().as_bytes(linesep="\r\n"))
    return {address: code for address, (code, _) in refused.items()}


def _describe_error(error: Exception) -> str:
    match error:
        case smtplib.SMTPAuthenticationError():
            return _("The mail server refused the user name or password.")
        case smtplib.SMTPRecipientsRefused():
            return _("The mail server refused every recipient.")
        case smtplib.SMTPResponseException(smtp_code=code, smtp_error=bytes(text)):
            return _("The mail server answered %(code)s: %(why)s.") % {
                "code": code,
                "why": repr(text[:200].decode(errors="replace")),
            }
        case ssl.SSLCertVerificationError():
            return _("The mail server’s certificate is not trusted: %(why)s.") % {"why": error.verify_message}
    return _("The mail server could not be used: %(why)s.") % {
        "why": str(getattr(error, "strerror", None) or error).rstrip(".")
    }
