"""Hugging Face's hub, with files both over plain HTTP and through its Xet storage.

For Xet, each file is one block ("xorb") of uncompressed chunks.
"""

import time
from hashlib import sha256
from urllib.parse import unquote, urlsplit

from .http import Server

CHUNK = 2**16


class FakeHub(Server):
    def __init__(self, files):
        self.files = files
        self.fetched = []  # (file, "http" or "xet")
        self.seconds_a_chunk = 0
        super().__init__()

    def handle(self, exchange, _):
        path = unquote(urlsplit(exchange.path).path)
        if "/tree/" in path:
            return exchange.reply(
                [{"type": "file", "path": name, "size": 1, "oid": "0"} for name in self.files]
            )
        if path == "/token":
            expiry = int(time.time()) + 3600
            headers = {"Cas-Url": self.url, "Access-Token": "t", "Token-Expiration": expiry}
            return exchange.reply({}, headers={f"X-Xet-{k}": v for k, v in headers.items()})
        if (name := path.partition("/resolve/main/")[2]) in self.files:
            return self._file(exchange, name)
        name = next((name for name in self.files if path.endswith(self._hash(name))), None)
        if name and path.startswith("/v1/reconstructions/"):
            return self._reconstruction(exchange, name)
        if name and path.startswith("/xorb/"):
            self.fetched.append((name, "xet"))
            return self._slowly(exchange, self._xorb(name), 206)
        return exchange.reply({"error": "not found"}, 404)

    def _hash(self, name):
        return sha256(self.files[name]).hexdigest()

    def _file(self, exchange, name):
        headers = {"X-Repo-Commit": "0" * 40, "ETag": f'"{self._hash(name)}"'}
        headers |= {"X-Xet-Hash": self._hash(name), "X-Xet-Refresh-Route": f"{self.url}/token"}
        if exchange.command == "HEAD":
            return exchange.reply(self.files[name], headers=headers)
        self.fetched.append((name, "http"))
        return self._slowly(exchange, self.files[name], 200)

    def _slowly(self, exchange, data, status):
        exchange.begin(status, {"Content-Length": len(data)})
        for start in range(0, len(data), CHUNK):
            time.sleep(self.seconds_a_chunk)
            exchange.wfile.write(data[start : start + CHUNK])

    def _xorb(self, name):
        data = self.files[name]
        chunks = [data[start : start + CHUNK] for start in range(0, len(data), CHUNK)]
        # A header is a version, the stored size, the kind of compression and the full size.
        return b"".join((b"\0" + len(chunk).to_bytes(3, "little")) * 2 + chunk for chunk in chunks)

    def _reconstruction(self, exchange, name):
        size, hash_ = len(self.files[name]), self._hash(name)
        if not exchange.headers.get("Range", "bytes=0-").startswith("bytes=0-"):
            return exchange.reply({}, 416)
        chunks = {"start": 0, "end": -(-size // CHUNK)}
        place = {"start": 0, "end": len(self._xorb(name)) - 1}
        fetch = {"range": chunks, "url": f"{self.url}/xorb/{hash_}", "url_range": place}
        return exchange.reply(
            {
                "offset_into_first_range": 0,
                "terms": [{"hash": hash_, "unpacked_length": size, "range": chunks}],
                "fetch_info": {hash_: [fetch]},
            }
        )
