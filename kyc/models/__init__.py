"""Clients for language and embedding models."""

import ipaddress
from collections.abc import Callable
from urllib.parse import urlsplit

Complete = Callable[[str], str]  # one prompt in, one text out


def host_of(address: str) -> str:
    return urlsplit(address if "://" in address else f"//{address}").hostname or "localhost"


def is_this_machine(address: str) -> bool:
    host = host_of(address)
    try:
        ip = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost"
    return ip.is_loopback or ip.is_unspecified
