"""Where students find this server."""

import socket
import sys
from ipaddress import ip_address
from urllib.parse import urlsplit

import psutil
import segno
import streamlit as st

from threadglass.agent.settings import is_loopback

from .sign_in_forms import JOIN, TEACHER


def addresses(opened_at: str | None = None) -> list[str]:
    """The likeliest first. If the teacher came from another computer, that address works."""
    scheme = "https" if st.get_option("server.sslCertFile") else "http"
    up = {name for name, state in psutil.net_if_stats().items() if state.isup}
    hosts = [
        ip_address(each.address)
        for name, found in psutil.net_if_addrs().items()
        for each in found
        if name in up and each.family == socket.AF_INET
    ]
    # Containers and virtual machines tend to take 172.x, where no classmate can reach.
    hosts.sort(key=lambda host: (host.is_loopback, host.is_link_local, host.packed[0] == 172))
    if (only := st.get_option("server.address")) in map(str, hosts):
        hosts = [ip_address(only)]
    urls = [f"{scheme}://{host}:{st.get_option('server.port')}" for host in hosts]
    seen = urlsplit(opened_at or "")
    is_remote = seen.hostname and not is_loopback(seen.hostname)
    known = [f"{seen.scheme}://{seen.netloc}"] if is_remote else []
    return list(dict.fromkeys(known + (urls[:-1] or urls)))


def qr_code(address: str, code: str) -> segno.QRCode:
    return segno.make_qr(f"{address}{JOIN}?code={code}")


def print_invitation(code: str, secret: str | None) -> None:
    first, *others = addresses()
    if "▀▄█".encode(sys.stdout.encoding, "ignore"):  # else only the Class page shows it
        qr_code(first, code).terminal(compact=True, border=2)
    lines = [
        f"Students open:   {first}" + (f"  (or {', '.join(others)})" if others else ""),
        f"Class code:      {code}",
        f"Teacher opens:   {first}{TEACHER}",
        f"Teacher secret:  {secret or '(the one in THREADGLASS_TEACHER_SECRET)'}",
    ]
    if first.startswith("http:"):
        lines.append("Without TLS, others on this network can read the traffic: see docs/class.md.")
    print("", *lines, "", sep="\n", flush=True)
