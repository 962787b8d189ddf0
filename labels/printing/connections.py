"""Connect to a printer by raw socket or CUPS. Connecting sends nothing, so a failure to connect is safe to retry."""

import contextlib
import os
import socket
import subprocess
from collections.abc import Callable, Iterator

from django.utils.translation import gettext_noop

from labels.models import Printer

CONNECT_TIMEOUT_S = 3
SEND_TIMEOUT_S = 20
CLOSE_TIMEOUT_S = 2  # Some printers never close their side.
CUPS_MEDIA = {"4x6": "Custom.4x6in", "100x150": "Custom.100x150mm", "a6": "A6", "a4": "A4", "letter": "Letter"}

Send = Callable[[bytes], None]


class PrinterError(Exception):
    """The message is stored in English, and translated where it is shown."""


def open_connection(printer: Printer) -> contextlib.AbstractContextManager[Send]:
    return _cups_connection(printer) if printer.kind == Printer.Kind.CUPS else _raw_connection(printer)


@contextlib.contextmanager
def _raw_connection(printer: Printer) -> Iterator[Send]:
    def send(data: bytes) -> None:
        with _as_printer_error(gettext_noop("The connection broke.")):
            connection.settimeout(SEND_TIMEOUT_S)
            connection.sendall(data)
            connection.shutdown(socket.SHUT_WR)
            connection.settimeout(CLOSE_TIMEOUT_S)
            with contextlib.suppress(TimeoutError):
                connection.recv(4096)  # A printer that dropped the job resets the connection here.

    with _as_printer_error(gettext_noop("It is off, or not at its address.")):
        connection = socket.create_connection((printer.address, printer.port), CONNECT_TIMEOUT_S)
    with connection:
        yield send


@contextlib.contextmanager
def _cups_connection(printer: Printer) -> Iterator[Send]:
    def send(data: bytes) -> None:
        media = CUPS_MEDIA[printer.paper.partition("-")[0]]
        raw_options = ["-o", "raw"]
        unscaled_options = ["-o", f"media={media}", "-o", "print-scaling=none"]
        options = raw_options if printer.language == Printer.Language.ZPL else unscaled_options
        _run("lp", "-d", printer.address, "-t", "Labelkeep", *options, data=data)

    # CUPS would hold the job for a stopped queue, and print it later even if its label were voided meanwhile.
    status = _run("lpstat", f"-p{printer.address}", f"-a{printer.address}", timeout_s=CONNECT_TIMEOUT_S)
    if " disabled " in status or " not accepting " in status:
        raise PrinterError(gettext_noop("Its CUPS queue is stopped."))
    yield send


def _run(*command: str, data: bytes = b"", timeout_s: float = SEND_TIMEOUT_S) -> str:
    with _as_printer_error(gettext_noop("CUPS cannot be reached.")):
        environment = os.environ | {"LC_ALL": "C"}
        result = subprocess.run(
            command, input=data, capture_output=True, timeout=timeout_s, env=environment, check=False
        )
    if result.returncode:
        raise PrinterError(result.stderr.decode(errors="replace").strip()[:300])
    return result.stdout.decode(errors="replace")


@contextlib.contextmanager
def _as_printer_error(default_message: str) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise PrinterError(gettext_noop("CUPS's commands are not installed on this server.")) from None
    except (TimeoutError, subprocess.TimeoutExpired):
        raise PrinterError(gettext_noop("It does not answer.")) from None
    except (OSError, UnicodeError):
        raise PrinterError(default_message) from None
