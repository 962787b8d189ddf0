import logging

import psycopg
import pytest

from fallback_worker import tasks
from fallback_worker.app import app
from labelkeep.logs import Formatter

STREET, NAME = "42 Harbor Lane", "Ada Oakhollow"


@pytest.fixture
def log(caplog):
    """What the product's own console handler would print."""
    (console,) = (handler for handler in logging.getLogger().handlers if handler.name == "console")
    return lambda: "\n".join(console.format(record) for record in caplog.records)


def test_postgresql_errors_do_not_quote_the_row(log, postgresql_url):
    with psycopg.connect(postgresql_url, autocommit=True) as database:
        database.execute("CREATE TABLE box (street text, grams int NOT NULL)")
        for values in ([STREET, None], [STREET, NAME]):
            with pytest.raises(psycopg.Error, match=f"{STREET}|{NAME}") as caught:
                database.execute("INSERT INTO box VALUES (%s, %s)", values)
            logging.getLogger("waitress").error("Failed: %s", caught.value, exc_info=caught.value)

    assert "violates not-null constraint" in log()
    assert "InvalidTextRepresentation" in log()
    assert STREET not in log()
    assert NAME not in log()


def test_a_crashed_task_is_logged_with_its_place_and_without_its_data(log, transactional_db, monkeypatch):
    def drain():
        try:
            int(STREET)
        except ValueError as error:
            raise KeyError(NAME) from error

    monkeypatch.setattr(tasks.dispatcher, "drain", drain)
    monkeypatch.setattr(tasks.advance_labels, "is_failing", False)
    app.tasks[tasks.advance_labels.name].apply()

    assert all(word in log() for word in ("advance_labels", "in drain", "ValueError", "KeyError"))
    assert STREET not in log()
    assert NAME not in log()


def test_passwords_in_urls_and_sign_in_links_are_masked(log):
    logging.getLogger("django.request").error("%s, %s", "redis://:p@ss@cache:6379/0", "/set-up/t0ken/")
    assert log().endswith("redis://***@cache:6379/0, /set-up/***/")


def test_a_line_break_or_an_escape_code_in_a_name_cannot_forge_a_record():
    record = logging.makeLogRecord({"msg": "%s is down", "args": ("a\r\nERROR b\x1b[2J",)})

    assert Formatter().format(record) == "a\n    ERROR b [2J is down"
