import pytest

from labels.providers.download import download
from labels.providers.errors import FileUnusable, NotProcessed, Refused
from labels.providers.transport import Transport
from tests.support.raw_server import RawServer


def fetch(url, own):
    return download(Transport(5), url, own_urls=[own.url], credentials={"Authorization": "secret"})


def test_the_key_is_sent_only_to_the_providers_own_origin():
    with (
        RawServer(lambda request: request.reply(200, b"file")) as files,
        RawServer(lambda request: request.reply(302, Location=f"{files.url}/a.pdf")) as own,
    ):
        assert fetch(f"{own.url}/a.pdf", own) == b"file"
    assert own.requests[0].headers["Authorization"] == "secret"
    assert "Authorization" not in files.requests[0].headers


@pytest.mark.parametrize("by_redirect", [False, True])
def test_a_private_host_that_is_not_the_providers_is_never_asked(by_redirect):
    with RawServer(lambda request: request.reply(200, b"private")) as other:
        elsewhere = other.url.replace("127.0.0.1", "localhost")
        with RawServer(lambda request: request.reply(302, Location=elsewhere)) as own:
            with pytest.raises(Refused, match="private address"):
                fetch(own.url if by_redirect else elsewhere, own)
            assert other.requests == []


@pytest.mark.parametrize("url", ["file:///label.pdf", "http://", "http://[broken"])
def test_only_web_addresses_are_followed(url):
    with RawServer(lambda request: request.reply(200)) as own, pytest.raises(Refused, match="not an http"):
        fetch(url, own)


@pytest.mark.parametrize(("status", "error"), [(404, FileUnusable), (302, FileUnusable), (503, NotProcessed)])
def test_a_host_outage_and_a_missing_file_raise_different_errors(status, error):
    with RawServer(lambda request: request.reply(status, Location="/again")) as own, pytest.raises(error) as raised:
        fetch(own.url, own)
    assert type(raised.value) is error
