"""A log formatter that keeps addresses and secrets out of logs.

An exception's own text may hold anything: PostgreSQL prints the failing row, and `int()` the string it was given.
So that text is left out, except for the exception types that describe only the machine.
"""

import copy
import logging
import re
import traceback
from collections.abc import Mapping
from typing import Any

# Matched by name, since Django, psycopg, sqlite3, kombu and redis each define theirs. Only the first line is logged.
SAFE_TO_QUOTE = {"OperationalError", "InterfaceError", "IntegrityError", "RedisError", "WrongEncryptionKey"}
SECRETS = re.compile(r"(?<=://)[^/\s]+(?=@)|(?<=/set-up/)[^/\s]+|(?<=/demo/)[^/\s]+")  # Passwords and sign-in links.


class Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        record = copy.copy(record)
        record.msg, record.exc_text = _safe(record.msg), None
        error = record.exc_info[1] if record.exc_info else None
        if isinstance(record.args, Mapping):
            record.args = {name: _safe(value) for name, value in record.args.items()}
            if "exc" in record.args:  # Celery passes the exception already made into text.
                record.args["exc"] = describe(error) if error else "an error"
        elif record.args:
            record.args = tuple(map(_safe, record.args))
        return SECRETS.sub("***", super().format(record))

    def formatMessage(self, record: logging.LogRecord) -> str:
        """Indent extra lines and drop control characters, so that user text cannot forge a record or an escape code."""
        lines = super().formatMessage(record).splitlines()
        return "\n    ".join("".join(char if char.isprintable() else " " for char in line) for line in lines)

    def formatException(self, exc_info: Any) -> str:
        chain: list[BaseException] = []
        error = exc_info[1]
        while error is not None and error not in chain:
            chain.append(error)
            error = error.__cause__ or (None if error.__suppress_context__ else error.__context__)
        return "\nwhich led to:\n".join(
            f"Traceback (most recent call last):\n{''.join(traceback.format_tb(each.__traceback__))}{describe(each)}"
            for each in reversed(chain)
        )


def describe(error: BaseException) -> str:
    name = type(error).__name__
    if isinstance(error, OSError) and error.strerror:
        return f"{name}: {error.strerror}"
    if isinstance(error, ImportError | NameError) or SAFE_TO_QUOTE & {kind.__name__ for kind in type(error).mro()}:
        return f"{name}: " + str(error).partition("\n")[0]
    return name


def _safe(value: Any) -> Any:
    return describe(value) if isinstance(value, BaseException) else value
