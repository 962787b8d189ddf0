"""The site in format_1/, opened by real `labelkeep` processes whose clock is set to just after it was written."""

import json
import re
import sqlite3
import zipfile
from collections import defaultdict
from contextlib import closing, suppress
from datetime import datetime, timedelta
from decimal import Decimal, InvalidOperation
from pathlib import Path

FILES = Path(__file__).parent / "format_1"
EXPECTED = json.loads((FILES / "expected.json").read_text())
PACKAGES = {path: answer for path, answer in EXPECTED["api"].items() if re.fullmatch(r"/packages/\d+", path)}
DATABASE = "labelkeep.sqlite3"


def package(reference):
    return next(answer for answer in PACKAGES.values() if answer["reference"] == reference)


def prepare(product, minutes_later=0):
    """Previews and idempotency keys expire, so at today's date the site would rightly behave otherwise."""
    now = datetime.fromisoformat(EXPECTED["written_at"]) + timedelta(minutes=minutes_later)
    (hooks := product.folder / "clock").mkdir()
    (hooks / "sitecustomize.py").write_text(f"import time_machine\ntime_machine.travel({now.timestamp()}).start()\n")
    product.env |= {"PYTHONPATH": str(hooks)}
    product.token = EXPECTED["token"]


def unpack(folder):
    with zipfile.ZipFile(FILES / "data_folder.zip") as archive:
        archive.extractall(folder)
    return folder / DATABASE


def sign_in(product, username):
    product.http.cookies.clear()
    product.http.get(f"{product.url}/sign-in/")
    fields = {"username": username, "password": EXPECTED["password"]}
    fields["csrfmiddlewaretoken"] = product.http.cookies["csrftoken"]
    assert product.http.post(f"{product.url}/sign-in/", data=fields, allow_redirects=False).status_code == 302


def stored_values(database, leaving_out=()):
    """Every value by table, with JSON taken apart, so that one can be found again under any name or nesting."""
    values = defaultdict(set)
    with closing(sqlite3.connect(database)) as connection:
        columns = "SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c WHERE t.type = 'table'"
        for table, column in set(connection.execute(columns)) - set(leaving_out):
            values[table].update(_leaves(connection.execute(f'SELECT "{column}" FROM "{table}"').fetchall()))
    return dict(values)


def _leaves(value):
    if isinstance(value, str) and value.startswith(("{", "[")):
        with suppress(ValueError):
            value = json.loads(value)
    if isinstance(value, dict | list | tuple):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _leaves(part)
    elif value:
        try:
            yield Decimal(str(value))  # 9.5 and "9.50" are one amount.
        except InvalidOperation:
            yield value
