"""Schemathesis makes requests from the OpenAPI document, and checks a real server's answers against it."""

import json
import os
import subprocess
import sys

from labelkeep.sandbox import Fault
from packages_app.urls import api
from tests.packages_app.samples import details
from tests.support.product import table_for

EXAMPLES = os.environ.get("API_FUZZ_EXAMPLES", "3")
PHASES = os.environ.get("API_FUZZ_PHASES", "examples,fuzzing")
CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
# Most ids are of packages that exist, or nearly every answer would be 404.
CONFIG = """
[dictionaries.ids]
values = [1, 2, 3, 4, 5]
[parameters]
"path.id" = { dictionary = "ids", probability = 0.9 }
"query.wait" = 0
"""


def test_no_request_gives_a_server_error_a_hang_or_an_undocumented_answer(product, sandbox):
    product.configure(table_for(sandbox))
    product.serve()
    for fault in (Fault.REFUSED, Fault.LOSE_REPLY):
        sandbox.script(fault)
        product.register()
    product.register()
    product.api("POST", "/batches", json={"packages": [details("A"), details("B", postal_code="x")]})
    (product.folder / "openapi.json").write_text(json.dumps(api.get_openapi_schema()))
    (product.folder / "schemathesis.toml").write_text(CONFIG)
    options = {
        "url": product.url,
        "header": f"Authorization: Bearer {product.token}",
        "checks": CHECKS,
        "phases": PHASES,
        "max-examples": EXAMPLES,
        "seed": 1,
        "request-timeout": 20,
        "generation-database": "none",
    }
    command = [sys.executable, "-c", "from schemathesis.cli import schemathesis; schemathesis()", "run", "openapi.json"]

    done = subprocess.run(
        [*command, *(f"--{name}={value}" for name, value in options.items())],
        cwd=product.folder,
        capture_output=True,
        text=True,
        check=False,
    )

    print(done.stdout, done.stderr)
    assert done.returncode == 0
