"""Listens, until Ctrl-C or SIGTERM."""

import os
import signal
import socket
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from types import FrameType

import uvicorn

from esa_lucene.base.errors import InputError
from esa_lucene.base.progress import log
from esa_lucene.index.language import notices
from esa_lucene.server.app import Part, create_app
from esa_lucene.server.guard import allowed_site, is_loopback
from esa_lucene.server.workload import SECONDS_TO_SEND

_SHORTEST_TOKEN = 16
SECONDS_TO_FINISH = 20


class _Server(uvicorn.Server):
    """A thread cannot be cancelled, and Python would wait for it. No request writes anything that
    is not whole, so the process may end without it."""

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        is_second_ctrl_c = self.should_exit and sig == signal.SIGINT
        deadline = threading.Timer(0 if is_second_ctrl_c else SECONDS_TO_FINISH - 1, os._exit, [0])
        deadline.daemon = True
        deadline.start()
        super().handle_exit(sig, frame)


def run(parts: Callable[[], Sequence[Part]], host: str, port: int, hosts: Sequence[str]) -> None:
    """`parts` is called once the address is known to be free and safe."""
    token = os.environ.get("ESA_TOKEN", "").strip()
    if (token or not is_loopback(host)) and not (len(token) >= _SHORTEST_TOKEN and token.isascii()):
        raise InputError(
            f"Beyond loopback the server needs a token, of {_SHORTEST_TOKEN} ASCII characters or "
            "more. Set ESA_TOKEN to one, such as: python -c 'import secrets; "
            "print(secrets.token_urlsafe())'"
        )
    notices.setLevel("WARNING")  # They quote texts, which stay out of a server's log.
    allowed = set(map(allowed_site, hosts)) if hosts or is_loopback(host) else None
    with _listening(host, port) as listener:
        settings = uvicorn.Config(
            create_app(parts(), token, allowed),
            access_log=False,
            log_level="error",
            ws="none",
            server_header=False,
            timeout_keep_alive=75,
        )
        # A short request gives up the interpreter often, and must get it back from a long one.
        sys.setswitchinterval(0.0005)
        # uvicorn sends the signal again once it has finished.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        address = f"[{host}]" if ":" in host else host
        with suppress(KeyboardInterrupt):
            log.info("Serving on http://%s:%d/ until Ctrl-C.", address, listener.getsockname()[1])
            _Server(settings).run([listener])


def _listening(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise InputError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. "
            "Choose another --port or --host."
        ) from error
    # Connections inherit it. Else each answer's body would wait for its headers' receipt.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    if sys.platform == "linux":
        # An answer that nobody reads would else stay in memory for as long as its connection.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, 1000 * SECONDS_TO_SEND)
    return listener
