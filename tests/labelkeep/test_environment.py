import pytest
import tzlocal
from django.core.exceptions import ImproperlyConfigured
from kombu import Connection
from kombu.exceptions import OperationalError

from labelkeep import environment
from labelkeep.health.readiness import redis_state
from tests.support.servers import RedisServer, free_port


def test_the_time_zone_is_the_machines_unless_one_is_chosen(monkeypatch):
    monkeypatch.delenv("LABELKEEP_TIME_ZONE", raising=False)
    monkeypatch.setattr(tzlocal, "get_localzone_name", lambda: "America/Sao_Paulo")
    assert environment.time_zone() == "America/Sao_Paulo"

    monkeypatch.setenv("LABELKEEP_TIME_ZONE", "Europe/Berlin")
    assert environment.time_zone() == "Europe/Berlin"


def test_the_language_is_english_unless_portuguese_is_chosen(monkeypatch, settings):
    assert environment.language(settings.LANGUAGES) == "en"
    monkeypatch.setenv("LABELKEEP_LANGUAGE", "pt-BR")
    assert environment.language(settings.LANGUAGES) == "pt-br"


def test_named_hosts_are_added_to_the_machines_own(monkeypatch):
    monkeypatch.setenv("LABELKEEP_ALLOWED_HOSTS", "labels.test, 192.0.2.7")

    assert environment.allowed_hosts() == ["localhost", "127.0.0.1", "[::1]", "labels.test", "192.0.2.7"]


def test_redis_over_tls_needs_a_trusted_certificate_for_its_name(monkeypatch, settings, certificate):
    def connects(url):
        monkeypatch.setenv("REDIS_URL", url)
        settings.REDIS_URL = environment.redis_url()
        try:
            with Connection(settings.REDIS_URL) as broker:
                broker.ensure_connection(max_retries=0)
        except OperationalError:
            assert redis_state() == "unavailable"
            return False
        return True

    port = free_port()
    tls = ("--tls-port", str(port), "--tls-cert-file", certificate, "--tls-key-file", certificate)
    with RedisServer(("--save", "", *tls, "--tls-auth-clients", "no")):
        assert connects(f"rediss://127.0.0.1:{port}/0?ssl_ca_certs={certificate}")
        assert not connects(f"rediss://127.0.0.1:{port}/0")
        assert not connects(f"rediss://localhost:{port}/0?ssl_ca_certs={certificate}")
        assert connects(f"rediss://127.0.0.1:{port}/0?ssl_cert_reqs=CERT_NONE")
        with pytest.raises(ImproperlyConfigured, match="ssl_cert_reqs"):
            connects(f"rediss://127.0.0.1:{port}/0?ssl_cert_reqs=requierd")
