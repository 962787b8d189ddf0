"""The product's settings on a scratch data folder. The database is a real file, since threads share it."""

import atexit
import os
import shutil
import tempfile

os.environ["LABELKEEP_DATA_DIR"] = _scratch = tempfile.mkdtemp(prefix="labelkeep-tests-")
atexit.register(shutil.rmtree, _scratch, ignore_errors=True)
for _name in ("DATABASE_URL", "REDIS_URL"):
    os.environ.pop(_name, None)
if _postgresql := os.environ.get("TEST_DATABASE_URL"):
    os.environ["DATABASE_URL"] = _postgresql

from labelkeep.settings import *  # noqa: E402, F403
from labelkeep.settings import DATA_DIR, DATABASES  # noqa: E402

os.environ.pop("DATABASE_URL", None)  # Not for the processes that tests start.
if not _postgresql:
    DATABASES["default"]["TEST"] = {"NAME": str(DATA_DIR / "test.sqlite3")}
    DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"  # No test of it cuts the power.
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True  # Otherwise each test client would first read the list of every static file.
