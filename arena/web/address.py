"""Where a server listens, and by which names it may be asked for."""

import errno
import ipaddress
import socket
import sys
from urllib.parse import urlsplit

import psutil

from arena.errors import InputError, require_range

LOOPBACK, USUAL_PORT = "127.0.0.1", 8000


def as_ip(name: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(name)
    except ValueError:
        return None


def is_loopback(name: str) -> bool:
    ip = as_ip(name)
    return ip.is_loopback if ip else name.lower() == "localhost"


class Address:
    """A bound socket. `url` is what visitors are given."""

    def __init__(self, host: str, ports: range, public: str | None = None) -> None:
        """Bind the first of `ports` that is free. `public` is the address of a proxy."""
        require_range("--port", ports.start, 0, 65_535)
        self.public = _checked(public) if public else None
        self.socket = _bind(host, ports)
        self.port = self.socket.getsockname()[1]
        self.local_only = is_loopback(host)
        ip = as_ip(host)
        everywhere = bool(ip and ip.is_unspecified)
        self.own_url = _url(LOOPBACK if everywhere else host, self.port)
        self.url = self.public or _url(_network_address() if everywhere else host, self.port)
        self.reachable = not is_loopback(urlsplit(self.url).hostname or "")
        """Whether `url` is of use on another machine."""
        machine = socket.gethostname().lower()
        self._names = {host.lower(), urlsplit(self.url).hostname}
        self._names |= set() if self.local_only else {machine, f"{machine}.local"}

    def answers_to(self, host_header: str) -> bool:
        """Say whether a Host header names this server.

        A stranger's name may point here too, and would make their pages count as ours.
        """
        try:
            name = urlsplit(f"//{host_header}").hostname or ""
        except ValueError:
            return False
        by_number = bool(as_ip(name)) and not self.local_only
        return name in self._names or is_loopback(name) or by_number

    def is_own_origin(self, origin: str, host_header: str) -> bool:
        own = [f"{scheme}://{host_header}".lower() for scheme in ("http", "https")]
        return origin.lower() in own or origin.lower() == self.public


def _checked(url: str) -> str:
    """Check a --url, and return it as a browser writes it in the Origin header."""
    try:
        parts = urlsplit(url.lower())
        usual_port = {"http": 80, "https": 443}.get(parts.scheme)
        bare = not (parts.path.strip("/") or parts.query or parts.fragment or parts.username)
        if usual_port and bare and parts.hostname and parts.port != 0:
            return f"{parts.scheme}://{parts.netloc.removesuffix(f':{usual_port}')}"
    except ValueError:
        pass
    raise InputError(
        f"--url must be a site's address with no path, such as https://arena.example.org, "
        f"not {url!r}."
    )


def _bind(host: str, ports: range) -> socket.socket:
    for port in ports:
        listener = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET)
        try:
            if sys.platform != "win32":  # there it would let two servers share a port
                listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            # Connections inherit this. Without it an answer in two parts waits 40 ms.
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            listener.bind((host, port))
            listener.listen(2048)
            return listener
        except (OSError, UnicodeError, TypeError) as error:
            listener.close()
            if getattr(error, "errno", None) != errno.EADDRINUSE:
                raise InputError(
                    f"cannot listen on {host} port {port} ({getattr(error, 'strerror', error)}). "
                    "Give --host an address of this machine, or 0.0.0.0 for all, and --port "
                    "a number above 1023."
                ) from None
    raise InputError(f"port {ports.start} is in use. Stop what uses it, or give another --port.")


def _network_address() -> str:
    """Return the IP address of this machine that phones in the room are likeliest to reach."""
    up = {name for name, state in psutil.net_if_stats().items() if state.isup}
    found = [
        (name.lower().startswith(("docker", "br-", "veth", "virbr", "vmnet", "tun", "utun")), ip)
        for name, addresses in psutil.net_if_addrs().items()
        for each in addresses
        if name in up and each.family == socket.AF_INET
        if (ip := as_ip(each.address)) and not (ip.is_loopback or ip.is_link_local)
    ]
    return str(min(found, key=lambda each: each[0])[1]) if found else LOOPBACK


def _url(host: str, port: int) -> str:
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
