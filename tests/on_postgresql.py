"""Run tests on a private PostgreSQL instead of SQLite: `python -m tests.on_postgresql tests/labels`."""

import os
import subprocess
import sys

from tests.support.servers import PostgreSQLServer

if __name__ == "__main__":
    with PostgreSQLServer("-c fsync=off") as server:
        env = os.environ | {"TEST_DATABASE_URL": server.url}
        command = [sys.executable, "-m", "pytest", "--numprocesses=auto", *sys.argv[1:]]
        sys.exit(subprocess.run(command, env=env, check=False).returncode)
