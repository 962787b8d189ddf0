"""SIGKILL a process that buys from Melhor Envio, with one label held before and one after each of its steps."""

import json
import threading

from tests.support.labels import shipment
from tests.support.product import DJANGO, table_for, wait_until
from tests.support.stand_ins import melhorenvio

STEPS = ("calculate", "cart", "read", "checkout", "generate", "file", "declaration")
GATES = {(step, is_done) for step in STEPS for is_done in (False, True)}
SUBMIT = """
import json
from django.db import transaction
from labels.purchase.intake import submit
from labels.shipment import Shipment
with transaction.atomic():
    submit([Shipment.from_json(each) for each in json.load(open("shipments.json"))], Provider.objects.get())
"""
# As if ten minutes had passed since the kill.
AGE = """
from datetime import timedelta
from django.db.models import F
earlier = timedelta(minutes=10)
Label.objects.update(lease_until=F("lease_until") - earlier)
for attempt in Attempt.objects.filter(ended_at=None):
    attempt.started_at, attempt.deadline = attempt.started_at - earlier, attempt.deadline - earlier
    attempt.timer = {machine: reading - 600 for machine, reading in attempt.timer.items()}
    attempt.save()
"""
WORK = """
import json, time
from django.utils import timezone
from labels.purchase.dispatcher import dispatcher
pending = Label.objects.filter(status="pending")
while pending.exists():
    dispatcher.start(Provider.objects.values_list("pk", flat=True), for_s=60)
    time.sleep(0.1)
    pending.filter(lease=None).update(next_attempt_at=timezone.now())  # No step waits for its turn.
found = {each.reference: [each.status, [each.tracking_number], each.forms.count()] for each in Label.objects.all()}
print(json.dumps(found))
"""


class GatedMelhorEnvio(melhorenvio.Provider):
    """The first request to reach each gate is never answered."""

    def __init__(self):
        self.gates, self.lock, self.killed = set(GATES), threading.Lock(), threading.Event()
        super().__init__()

    def perform(self, request, step, work):
        with self.lock:
            gate = min((each for each in self.gates if each[0] == step), default=None)
            self.gates.discard(gate)
            if gate and gate[1]:
                request.reply = lambda *_, **__: None
                work()
        if gate:
            self.killed.wait(60)
        else:
            super().perform(request, step, work)


def test_a_kill_at_any_step_leaves_one_label_that_was_paid_once(product):
    references = [f"K-{number}" for number in range(len(GATES))]
    shipments = [shipment(each, **GatedMelhorEnvio.shipment_fields).to_json() for each in references]
    (product.folder / "shipments.json").write_text(json.dumps(shipments))
    with GatedMelhorEnvio() as carrier:
        product.configure(table_for(carrier, kind="melhorenvio", max_concurrency=len(GATES)))
        victim = product.spawn("shell", "--settings=labelkeep.settings", "-c", SUBMIT + WORK, command=DJANGO)
        wait_until(lambda: not carrier.gates or victim.poll() is not None)
        assert victim.poll() is None, victim.output
        victim.kill()
        victim.wait()
        carrier.killed.set()

        survivor = product.run_django(AGE + WORK)

    assert survivor.returncode == 0, survivor.stderr
    labels = json.loads(survivor.stdout.splitlines()[-1])
    assert labels == {each: ["ready", carrier.ledger.numbers_for(each), 1] for each in references}
    assert len(carrier.ledger.sales) == len(references)
