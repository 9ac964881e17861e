"""Opening the port, and serving on it."""

import ipaddress
import socket
from contextlib import suppress

import uvicorn
from fastapi import FastAPI

from cutlens_core.errors import InputError


def open_port(host: str, port: int) -> socket.socket:
    if not host.strip():
        raise InputError("--host is empty; give an address, such as 127.0.0.1")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except OSError as error:
        raise InputError(
            f"Can't listen on {host}, port {port} ({error.strerror}); try another --host or --port"
        ) from error


def is_loopback(port: socket.socket) -> bool:
    return ipaddress.ip_address(port.getsockname()[0]).is_loopback


def address_of(port: socket.socket) -> str:
    host, number = port.getsockname()[:2]
    if ipaddress.ip_address(host).is_unspecified:
        host = socket.gethostname()
    return f"http://{f'[{host}]' if ':' in host else host}:{number}/"


def serve(app: FastAPI, port: socket.socket) -> None:
    config = uvicorn.Config(app, log_level="error", server_header=False, proxy_headers=False)
    with suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([port])
