import base64
import select
import socket
import time

import pytest

from labels.providers.download import download
from labels.providers.errors import InDoubt, NotProcessed, Refused
from labels.providers.proxies import proxy_for
from labels.providers.transport import Transport
from tests.support.raw_server import RawServer, refusing_url
from tests.support.tls import serving_tls

URL = "https://carrier.test/labels"


@pytest.fixture(autouse=True)
def company_network(monkeypatch, certificate):
    """Outside names resolve only at the proxy."""
    resolve = socket.getaddrinfo

    def loopback_only(host, *args, **kwargs):
        if host != "127.0.0.1":
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        return resolve(host, *args, **kwargs)

    monkeypatch.setattr(socket, "getaddrinfo", loopback_only)
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    for name in ("http_proxy", "https_proxy", "no_proxy", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)


def tunnel_to(server):
    def answer(request):
        with socket.create_connection(("127.0.0.1", int(server.url.rpartition(":")[2]))) as upstream:
            request.wfile.write(b"HTTP/1.1 200 Connected\r\n\r\n")
            other = {upstream: request.connection, request.connection: upstream}
            while (ready := select.select(list(other), [], [], 5)[0]) and (data := ready[0].recv(2**16)):
                other[ready[0]].sendall(data)

    return answer


def test_a_call_goes_through_the_tunnel_and_each_side_sees_only_its_own_secret(certificate, monkeypatch):
    with serving_tls(certificate, lambda call: call.reply(201)) as carrier, RawServer(tunnel_to(carrier)) as proxy:
        monkeypatch.setenv("HTTPS_PROXY", proxy.url.replace("//", "//ada:pw@"))
        assert Transport(5).request("POST", URL, headers={"Authorization": "key"}, body={}).status == 201

    [opening], [call] = proxy.requests, carrier.requests
    assert (opening.path, opening.headers["Authorization"]) == ("carrier.test:443", None)
    assert opening.headers["Proxy-Authorization"] == f"Basic {base64.b64encode(b'ada:pw').decode()}"
    assert (call.headers["Authorization"], call.headers["Proxy-Authorization"]) == ("key", None)


@pytest.mark.parametrize("status", [403, 407, 502, 503])
def test_a_refused_tunnel_counts_as_not_sent(status, monkeypatch):
    with RawServer(lambda request: request.reply(status)) as proxy:
        monkeypatch.setenv("HTTPS_PROXY", proxy.url)
        with pytest.raises(NotProcessed, match=f"through the proxy: {status}"):
            Transport(5).request("POST", URL, body={})


@pytest.mark.parametrize("scheme", ["http", "https"])
@pytest.mark.parametrize(("kind", "why"), [("http", "refused"), ("socks5", "must look like")])
def test_an_unusable_proxy_counts_as_not_sent(scheme, kind, why, monkeypatch):
    with refusing_url() as url:
        monkeypatch.setenv(f"{scheme}_proxy", url.replace("http", kind))
        with pytest.raises(NotProcessed, match=why):
            Transport(5).request("POST", f"{scheme}://carrier.test/labels", body={})


def test_the_carriers_certificate_is_checked_inside_the_tunnel(certificate, monkeypatch):
    with serving_tls(certificate, lambda call: call.reply(201)) as carrier, RawServer(tunnel_to(carrier)) as proxy:
        monkeypatch.setenv("HTTPS_PROXY", proxy.url)
        with pytest.raises(NotProcessed, match="certificate"):
            Transport(5).request("POST", "https://other.test/labels", body={})
    assert carrier.requests == []


def trickle(request):
    request.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
    for _ in range(600):
        request.wfile.write(b"x")
        time.sleep(0.05)


@pytest.mark.parametrize("proxy_has_tls", [False, True])
@pytest.mark.parametrize(("answer", "why"), [(lambda request: None, "broke"), (trickle, "within")])
def test_a_reply_lost_in_the_tunnel_is_in_doubt(certificate, monkeypatch, proxy_has_tls, answer, why):
    with serving_tls(certificate, answer) as carrier:
        relay = tunnel_to(carrier)
        with serving_tls(certificate, relay) if proxy_has_tls else RawServer(relay) as proxy:
            monkeypatch.setenv("HTTPS_PROXY", proxy.url)
            transport = Transport(1 if answer is trickle else 30)
            with pytest.raises(InDoubt, match=why):
                transport.request("POST", URL, body={})
    assert (len(carrier.requests), transport.stopwatch.elapsed_s < 20) == (1, True)


@pytest.mark.parametrize(("status", "error"), [(407, NotProcessed), (503, InDoubt)])
def test_a_forwarding_proxys_own_answer_is_not_taken_for_the_providers(status, error, monkeypatch):
    with RawServer(lambda request: request.reply(status)) as proxy:
        monkeypatch.setenv("HTTP_PROXY", proxy.url.removeprefix("http://"))
        with pytest.raises(error):
            Transport(5).request("POST", "http://carrier.test/labels", body={})
    assert proxy.requests[0].path == "http://carrier.test/labels"


def test_loopback_and_the_hosts_in_no_proxy_are_reached_directly(monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", "http://proxy.test:3128")
    monkeypatch.setenv("NO_PROXY", ".inside.test, 192.0.2.0/24")

    for host in ("localhost", "127.0.0.1:9000", "[::1]", "labels.inside.test", "192.0.2.7"):
        assert proxy_for(f"https://{host}/") == ""
    assert (proxy_for(URL), proxy_for("http://carrier.test/")) == ("http://proxy.test:3128", "")


def test_a_file_is_fetched_through_the_proxy_but_never_from_a_private_address(certificate, monkeypatch):
    def fetch(url):
        return download(Transport(5), url, own_urls=["https://api.test"], credentials={})

    with serving_tls(certificate, lambda call: call.reply(200, b"file")) as files, RawServer(tunnel_to(files)) as proxy:
        monkeypatch.setenv("HTTPS_PROXY", proxy.url)
        monkeypatch.setenv("HTTP_PROXY", proxy.url)
        assert fetch(URL) == b"file"
        with pytest.raises(Refused, match="private"):
            fetch(files.url)
        with pytest.raises(NotProcessed, match="could not be found"):
            fetch("http://carrier.test/a.pdf")
    assert len(proxy.requests) == 1
