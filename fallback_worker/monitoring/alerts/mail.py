"""E-mail through the channel's own SMTP server."""

import contextlib
import smtplib
import ssl

from django.core.mail import EmailMessage
from django.core.mail.backends.smtp import EmailBackend

from fallback_worker.models import Channel
from fallback_worker.monitoring.alerts.message import TIMEOUT_S, Message, NotSent


def send(channel: Channel, message: Message) -> None:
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
    try:
        server.open()
        server.send_messages([EmailMessage(message.heading, body, channel.sender, channel.recipients, headers=headers)])
    except (OSError, UnicodeError) as error:
        raise NotSent(_describe_error(error)) from None
    finally:
        with contextlib.suppress(OSError):  # An error on closing must not resend an accepted mail.
            server.close()


def _describe_error(error: Exception) -> str:
    match error:
        case smtplib.SMTPAuthenticationError():
            return "The mail server refused the user name or password."
        case smtplib.SMTPRecipientsRefused():
            return "The mail server refused every recipient."
        case smtplib.SMTPResponseException(smtp_code=code, smtp_error=bytes(text)):
            return f"The mail server answered {code}: {text[:200].decode(errors='replace')!r}."
        case ssl.SSLCertVerificationError():
            return f"The mail server’s certificate is not trusted: {error.verify_message}."
    return f"The mail server could not be used: {str(getattr(error, 'strerror', None) or error).rstrip('.')}."
