from labelkeep.demo import seed
from labelkeep.embedded_sandbox import embedded_sandbox
from labels.models import Label, Provider
from tests.support.product import wait_until


def test_the_demo_starts_with_carriers_labels_and_a_drawn_one_and_is_seeded_once(transactional_db, settings, tmp_path):
    settings.DATA_DIR = tmp_path
    try:
        seed.create_demo_data()
        seed.create_demo_data()
        wait_until(lambda: not Label.objects.exclude(status="ready").exists())
    finally:
        embedded_sandbox.stop()

    assert Provider.objects.in_use().first().name == "Sandbox"
    assert Label.objects.count() == len(seed.SAMPLES)
    assert Label.objects.get(drawn=True).provider.kind == "house"
