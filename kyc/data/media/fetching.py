"""Requests to the web, bounded in size and time. A search result's address is a stranger's, and is checked first."""

import ipaddress
import socket
from typing import NamedTuple

import anyio
import httpx

from kyc.errors import KycError, first_line

MAX_BYTES = 5_000_000
MOST_REDIRECTS = 3
# Uncompressed, since a few kilobytes of gzip can hold gigabytes.
_HEADERS = {"Accept-Encoding": "identity", "User-Agent": "kyc-agent"}
_THROUGH_IPV4 = (ipaddress.ip_network("64:ff9b::/96"), ipaddress.ip_network("::/96"))


class NotFetched(KycError):
    """Its text goes on from "the service" or "the page"."""


class Fetched(NamedTuple):
    status: int
    content: bytes
    headers: httpx.Headers
    charset: str | None


def is_public(address: str) -> bool:
    ip = ipaddress.ip_address(address)
    if isinstance(ip, ipaddress.IPv6Address):
        if any(ip in network for network in _THROUGH_IPV4):
            return is_public(str(ipaddress.IPv4Address(int(ip) % 2**32)))
        if inner := ip.ipv4_mapped or ip.sixtofour:
            return is_public(str(inner))
        if ip.is_site_local:
            return False
    return ip.is_global and not ip.is_multicast


async def from_service(url: str, parameters: dict[str, str], headers: dict[str, str], seconds: float) -> Fetched:
    """The user named it, so it may be on their own network. A redirect isn't followed: it would carry the key away."""
    try:
        with anyio.fail_after(seconds):
            async with httpx.AsyncClient(headers=_HEADERS, timeout=None) as client:
                return await _send(client, client.build_request("GET", url, params=parameters, headers=headers))
    except TimeoutError:
        raise NotFetched(f"didn't answer in {seconds:g} s") from None
    except (httpx.HTTPError, httpx.InvalidURL, OSError, ValueError) as error:
        raise NotFetched(f"can't be reached ({type(error).__name__})") from None


async def public_page(address: str, seconds: float) -> Fetched:
    try:
        with anyio.fail_after(seconds):
            return await _following_redirects(httpx.URL(address))
    except TimeoutError:
        raise NotFetched(f"didn't answer in {seconds:g} s") from None
    except (httpx.HTTPError, httpx.InvalidURL, OSError, ValueError) as error:
        raise NotFetched(f"can't be reached ({first_line(error, 80)})") from None


async def _following_redirects(url: httpx.URL) -> Fetched:
    for _ in range(1 + MOST_REDIRECTS):
        fetched = await _pinned(url)
        if fetched.status == 200:
            return fetched
        if not (300 <= fetched.status < 400 and "location" in fetched.headers):
            raise NotFetched(f"answered with the status {fetched.status}")
        url = url.join(fetched.headers["location"])
    raise NotFetched("redirects too often")


async def _pinned(url: httpx.URL) -> Fetched:
    """It connects to the very address that it checked, since a second look-up could give another."""
    if url.scheme not in ("http", "https") or not url.host:
        raise NotFetched("is at no web address")
    host = url.raw_host.decode()
    addresses = [str(found[4][0]) for found in await anyio.getaddrinfo(host, None, type=socket.SOCK_STREAM)]
    if not all(map(is_public, addresses)):
        raise NotFetched("is at a private address")
    # A proxy would look the name up again, so none is used.
    async with httpx.AsyncClient(headers=_HEADERS, timeout=None, trust_env=False) as client:
        request = client.build_request(
            "GET",
            url.copy_with(host=addresses[0], userinfo=b""),
            headers={"Host": url.netloc.decode()},
            extensions={"sni_hostname": host},
        )
        return await _send(client, request)


async def _send(client: httpx.AsyncClient, request: httpx.Request) -> Fetched:
    response = await client.send(request, stream=True)
    try:
        if response.headers.get("content-encoding", "identity") != "identity":
            raise NotFetched("answered in a compressed form, which wasn't asked for")
        content = bytearray()
        async for chunk in response.aiter_raw():
            content += chunk
            if len(content) > MAX_BYTES:
                raise NotFetched(f"sent more than the limit of {MAX_BYTES // 10**6} MB")
        return Fetched(response.status_code, bytes(content), response.headers, response.charset_encoding)
    finally:
        await response.aclose()
