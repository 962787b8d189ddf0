import argparse
import importlib
import os
import tempfile
from contextlib import ExitStack, redirect_stdout
from pathlib import Path

import django
from django.core.management import call_command

from benchmarks.support import HOUSE, Timer
from labelkeep.sandbox import Sandbox
from tests.support.product import Product, table_for
from tests.support.servers import PostgreSQLServer


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.million")
    parser.add_argument("packages", nargs="?", type=int, default=1_000_000)
    parser.add_argument("--postgresql", action="store_true", help="use a private PostgreSQL instead of SQLite")
    parser.add_argument("--folder", type=Path, help="keep the site here, and reuse it if it is filled")
    parser.add_argument("--repeat", type=int, default=20, help="requests for each page; 0 only fills")
    parser.add_argument("--only", default="", metavar="REGEX", help="time only the pages that match")
    parser.add_argument("--at-rest", action="store_true", help="also measure the idle site, which takes 70 s")
    options = parser.parse_args()

    with ExitStack() as stack:
        folder = (options.folder or Path(stack.enter_context(tempfile.TemporaryDirectory()))).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        folder.chmod(0o755)  # PostgreSQL may run as another user.
        site = Product(folder)
        if options.postgresql:
            server = PostgreSQLServer("-c wal_level=minimal -c max_wal_senders=0", keep_in=folder / "postgresql")
            site.env["DATABASE_URL"] = stack.enter_context(server).url
        stack.callback(close, site)
        os.environ |= site.env | {"DJANGO_SETTINGS_MODULE": "labelkeep.settings"}
        django.setup()
        call_command("migrate", verbosity=0)  # Left to `configure`, it would first back up a kept site.
        # These two import models, so they cannot be imported before Django knows the database.
        filling, timing = (importlib.import_module(f"benchmarks.million.{name}") for name in ("filling", "timing"))
        sandbox = stack.enter_context(Sandbox(delivers="number"))
        filling.move_provider(sandbox.url)
        site.configure(table_for(sandbox), HOUSE | {"name": "spare"})

        if not filling.is_filled():
            with Timer() as timer:
                filling.fill(options.packages)
            print(f"Filled in {timer.seconds:.0f} s")
        filling.keep_upload()
        if options.repeat:
            timing.start(site, at_rest=options.at_rest)
            timing.pages(site, options.repeat, options.only)


def close(site: Product) -> None:
    with redirect_stdout(None):
        site.close()


if __name__ == "__main__":
    main()
