"""Choose the proxy for a URL from `HTTPS_PROXY`, `HTTP_PROXY` and `NO_PROXY`."""

import ipaddress
import os
from urllib.parse import urlsplit

from requests.utils import should_bypass_proxies

from labels.providers.errors import NotProcessed


def proxy_for(url: str) -> str:
    """The proxy's URL, or an empty string to connect directly."""
    parts = urlsplit(url)
    variable = f"{parts.scheme}_proxy"
    proxy = os.environ.get(variable, os.environ.get(variable.upper(), "")).strip()
    if not proxy or _is_loopback(parts.hostname or "") or should_bypass_proxies(url, no_proxy=None):
        return ""
    if "://" not in proxy:
        return f"http://{proxy}"
    if not proxy.lower().startswith(("http://", "https://")):  # Other kinds would hide whether a request was sent.
        raise NotProcessed(f"{variable.upper()} must look like http://proxy.example.com:3128.")
    return proxy


def _is_loopback(host: str) -> bool:
    """At the proxy, these would name the proxy's own machine."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
