"""A small HTTP server on a free loopback port, for the fakes to build on."""

import json
import select
import socket
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def eventually(condition, seconds=20):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.01)
    return result


class Exchange(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        data = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        try:
            self.server.owner.handle(self, json.loads(data) if data else {})
        except ConnectionError:
            self.close_connection = True

    do_POST = do_HEAD = do_GET

    def log_message(self, *_):
        pass

    def begin(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()

    def reply(self, body, status=200, headers=()):
        text = body if isinstance(body, str | bytes) else json.dumps(body)
        data = text.encode() if isinstance(text, str) else text
        self.begin(status, {"Content-Length": len(data), **dict(headers)})
        if self.command != "HEAD":
            self.wfile.write(data)

    def begin_lines(self):
        self.begin(200, {"Content-Type": "application/x-ndjson", "Transfer-Encoding": "chunked"})

    def line(self, body):
        data = json.dumps(body).encode() + b"\n"
        self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))

    def end_lines(self):
        self.wfile.write(b"0\r\n\r\n")

    def hold(self, gate):
        """Send nothing until the gate opens. Raises if the client hangs up first."""
        while not gate.is_set():
            if self.server.closed or select.select([self.connection], [], [], 0.01)[0]:
                raise ConnectionError


class Server:
    def __init__(self, tls=None):
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), Exchange)
        self._http.owner, self._http.closed = self, False
        self._http.handle_error = lambda *_: None
        if tls:
            self._http.socket = tls.wrap_socket(self._http.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self._http.server_port}"
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._http.closed = True
        self._http.shutdown()
        self._http.server_close()
