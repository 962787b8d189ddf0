import pytest

from fallback_worker.models import Channel, Monitoring
from labelkeep.db import encrypted_fields
from labels.encryption import WrongEncryptionKey


@pytest.mark.parametrize(
    ("model", "field", "told"),
    [
        (Channel, "webhook_url", "webhook url of the alert channel “Office”"),
        (Channel, "password", "password of the alert channel “Office”"),
        (Monitoring, "ping_url", "ping url of the alert settings"),
    ],
)
def test_any_secret_under_another_key_stops_a_start_until_it_alone_is_forgotten(db, settings, model, field, told):
    model.objects.create(**{field: "old"}, **({"name": "Office"} if model is Channel else {}))
    settings.SECRET_KEY = "another"
    kept = Channel.objects.create(name="kept", password="new")
    with pytest.raises(WrongEncryptionKey):
        encrypted_fields.check_secret_key()

    assert encrypted_fields.forget_unreadable_secrets() == [told]

    encrypted_fields.check_secret_key()
    assert Channel.objects.get(pk=kept.pk).password == "new"
