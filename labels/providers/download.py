"""Download a file from a URL in a provider's reply, with protection against server-side request forgery."""

import ipaddress
import socket
from collections.abc import Mapping, Sequence
from urllib.parse import urljoin

from urllib3.exceptions import LocationParseError
from urllib3.util import parse_url

from labels.providers.errors import FileUnusable, NotProcessed, Refused
from labels.providers.proxies import proxy_for
from labels.providers.transport import ReplyTooLarge, Transport

MAX_REDIRECTS = 4
DEFAULT_PORTS = {"http": 80, "https": 443}


def download(transport: Transport, url: str, *, own_urls: Sequence[str], credentials: Mapping[str, str]) -> bytes:
    """The key goes only to the provider's own origins, and only their hosts may be private."""
    own_origins = {_origin(own) for own in own_urls if own}
    for _hop in range(MAX_REDIRECTS + 1):
        origin = scheme, host, port = _origin(url)
        is_own_host = any(host == own_host for _, own_host, _ in own_origins)
        if not is_own_host:
            # Behind a proxy, outside names may resolve only there. The certificate then shows which host answered.
            _require_public_name(host, port, may_be_unknown=scheme == "https" and bool(proxy_for(url)))
        try:
            reply = transport.request(
                "GET",
                url,
                headers={"Accept": "*/*", **(credentials if origin in own_origins else {})},
                # Check the connected address too, in case DNS gives a different answer this time.
                check_peer=None if is_own_host else _require_public,
            )
        except ReplyTooLarge as error:
            raise Refused(str(error)) from error
        if reply.ok:
            return reply.body
        if 300 <= reply.status < 400 and "Location" in reply.headers:
            url = urljoin(url, reply.headers["Location"])
        else:
            is_temporary = reply.status >= 500 or reply.status in (408, 429)
            raise (NotProcessed if is_temporary else FileUnusable)(f"The file's host answered {reply.status}.")
    raise FileUnusable("The file's address redirects too often.")


def _origin(url: str) -> tuple[str, str, int]:
    try:
        parts = parse_url(url)  # The same parser that urllib3 connects with, so both see the same host.
    except LocationParseError:
        parts = None
    if not parts or parts.scheme not in DEFAULT_PORTS or not parts.host:
        raise Refused("The file's address is not an http or https URL.")
    return parts.scheme, parts.host.strip("[]"), parts.port or DEFAULT_PORTS[parts.scheme]


def _require_public_name(host: str, port: int, *, may_be_unknown: bool) -> None:
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError) as error:
        if may_be_unknown:
            return
        raise NotProcessed("The file's host could not be found.") from error
    for *_, address in found:
        _require_public(str(address[0]))


def _require_public(address: str) -> None:
    ip = ipaddress.ip_address(address)
    ip = getattr(ip, "ipv4_mapped", None) or ip
    if not ip.is_global or ip.is_multicast:
        raise Refused("The file is at a private address that is not the provider's own, so it was not fetched.")
