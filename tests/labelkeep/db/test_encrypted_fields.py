import pytest

from fallback_worker.models import Channel, Monitoring
from labelkeep.db import encrypted_fields
from labels.encryption import WrongEncryptionKey


@pytest.mark.parametrize(
    ("model", "field"), [(Channel, "webhook_url"), (Channel, "password"), (Monitoring, "ping_url")]
)
def test_any_secret_under_another_key_stops_a_start_until_it_alone_is_forgotten(db, settings, model, field):
    lost = model.objects.create(**{field: "old"})
    settings.SECRET_KEY = "another"
    kept = Channel.objects.create(name="kept", password="new")
    with pytest.raises(WrongEncryptionKey):
        encrypted_fields.check_secret_key()

    assert encrypted_fields.forget_unreadable_secrets() == [f"{field} of {model._meta.verbose_name} {lost.pk}"]

    encrypted_fields.check_secret_key()
    assert Channel.objects.get(pk=kept.pk).password == "new"
