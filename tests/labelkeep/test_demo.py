from labelkeep.demo import seed
from labelkeep.embedded_sandbox import practice_carrier
from labels.models import Label, Provider
from tests.support.product import wait_until


def test_the_demo_starts_with_carriers_labels_and_a_drawn_one_and_is_planted_once(transactional_db, settings, tmp_path):
    settings.DATA_DIR = tmp_path
    try:
        seed.plant()
        seed.plant()
        wait_until(lambda: not Label.objects.exclude(status="ready").exists())
    finally:
        practice_carrier.stop()

    assert Provider.objects.in_use().first().name == "Sandbox"
    assert Label.objects.count() == len(seed.SAMPLES)
    assert Label.objects.get(drawn=True).provider.kind == "house"
