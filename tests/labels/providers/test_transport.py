import time

import pytest

from labels.providers import transport
from labels.providers.errors import InDoubt, NotProcessed
from labels.providers.statuses import retry_after_s
from labels.providers.transport import Reply, Transport
from tests.support.raw_server import RawServer, refusing_url
from tests.support.tls import serving_tls


def slow_reply(head):
    def answer(request):
        request.wfile.write(head)
        for _ in range(200):
            request.wfile.write(b"x")
            time.sleep(0.05)

    return answer


@pytest.mark.parametrize(
    "head",
    [b"HTTP/1.1 200 OK\r\nX-Slow: ", b"HTTP/1.1 200 OK\r\nContent-Length: 200\r\n\r\n", b"HTTP/1.1 200 OK\r\n\r\n"],
    ids=["headers", "body", "body of no stated length"],
)
def test_the_deadline_aborts_a_slow_reply(head):
    with RawServer(slow_reply(head)) as server, pytest.raises(InDoubt, match=r"within 0\.3 s"):
        Transport(0.3).request("POST", server.url, body={})


def test_the_deadline_holds_under_tls_with_a_company_certificate(certificate, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    with (
        serving_tls(certificate, slow_reply(b"HTTP/1.1 200 OK\r\n\r\n")) as server,
        pytest.raises(InDoubt, match="within"),
    ):
        Transport(1).request("POST", server.url, body={})
    assert len(server.requests) == 1


def test_nothing_is_sent_to_a_server_with_an_untrusted_certificate(certificate):
    with serving_tls(certificate, lambda request: request.reply(200)) as server:
        with pytest.raises(NotProcessed, match="certificate"):
            Transport(5).request("POST", server.url, body={})
        assert server.requests == []


def test_a_refused_connection_counts_as_not_sent():
    with refusing_url() as url, pytest.raises(NotProcessed, match="refused"):
        Transport(5).request("POST", url, body={})


@pytest.mark.parametrize("reply", [b"", b"HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n{", b"nonsense\r\n\r\n"])
def test_a_broken_reply_is_in_doubt(reply):
    with RawServer(lambda request: request.wfile.write(reply)) as server, pytest.raises(InDoubt):
        Transport(5).request("POST", server.url, body={})


def test_a_request_delayed_after_connecting_is_not_sent(clock):
    with RawServer(lambda request: request.reply(200)) as server:
        with pytest.raises(NotProcessed, match="held up"):
            Transport(60, leave_within_s=10).request("POST", server.url, check_peer=lambda address: clock.shift(11))
        assert server.requests == []


def test_an_endless_reply_is_cut_off(monkeypatch):
    monkeypatch.setattr(transport, "MAX_REPLY_BYTES", 1000)
    with RawServer(lambda request: request.reply(200, b"x" * 2000)) as server, pytest.raises(InDoubt, match="larger"):
        Transport(5).request("GET", server.url)


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"Retry-After": "7"}, 7),
        ({"Retry-After": "Wed, 21 Oct 2015 07:28:30 GMT", "Date": "Wed, 21 Oct 2015 07:28:00 GMT"}, 30),
        ({"Retry-After": "nan"}, None),
        ({}, None),
    ],
)
def test_retry_after_is_seconds_or_a_date(headers, seconds):
    assert retry_after_s(Reply(429, headers, b"")) == seconds


def test_calls_to_another_host_do_not_keep_an_idle_connection_in_use(monkeypatch):
    def keep_open(request):
        request.reply(200, Connection="keep-alive")

    with RawServer(keep_open) as idle, RawServer(keep_open) as busy:
        for keep_alive_s, servers in ((60, [idle, idle]), (0.3, [busy, busy, busy, busy, idle])):
            monkeypatch.setattr(transport, "KEEP_ALIVE_S", keep_alive_s)
            for server in servers:
                Transport(30).request("GET", server.url)
                time.sleep(0.1 if server is busy else 0)
    first, second, third = (request.client_address for request in idle.requests)
    assert first == second != third
