"""The embedded set-up when the system refuses to let its files grow."""

import re
import resource

import pytest

from tests.support.gated_carrier import GatedCarrier
from tests.support.product import RECIPIENT, table_for, wait_until

pytestmark = pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux")


def limit_file_size(process, size):
    resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))


def test_a_full_disk_is_a_clear_error_and_loses_nothing(product):
    with GatedCarrier(idempotent=False, lookup=False) as carrier:
        product.configure(table_for(carrier))
        made = product.run_django("User.objects.create_user('ada', password='a long password')")
        assert made.returncode == 0, made.stderr
        server = product.serve()
        earlier = product.register()
        carrier.hold("POST", "/labels")
        under_way = product.register(wait=0)
        wait_until(lambda: carrier.held)

        limit_file_size(server, 16 * 1024)  # Room for its log, and less than the database has written already.
        carrier.release()
        reply = product.http.post(
            f"{product.url}/api/v1/packages",
            headers={"Authorization": f"Bearer {product.token}"},
            json={"reference": "REFUSED", "recipient": RECIPIENT, "weight_g": 500},
        )
        form = product.http.get(f"{product.url}/sign-in/").text
        token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', form)[1]
        signing_in = {"username": "ada", "password": "a long password", "csrfmiddlewaretoken": token}
        page = product.http.post(f"{product.url}/sign-in/", signing_in)

        assert (reply.status_code, reply.json()["code"], reply.json()["fields"]) == (503, "storage_unavailable", {})
        assert "disk is full" in reply.json()["message"]
        assert page.status_code == 503
        assert "disk is full" in page.text
        assert [product.status(earlier), product.status(under_way)] == ["ready", "pending"]

        limit_file_size(server, resource.RLIM_INFINITY)

        wait_until(lambda: product.status(under_way) == "ready")
        assert product.register()["status"] == "ready"
        stored = {(each["reference"], each["tracking_number"]) for each in product.api("GET", "/packages")["items"]}
        assert sorted(stored) == [(sale.reference, sale.tracking_number) for sale in carrier.ledger.sales]
