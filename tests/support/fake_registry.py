"""A model registry as `ollama pull` speaks to it: a manifest, and layers behind a redirect."""

import json
import ssl
from hashlib import sha256

from .fake_ollama import Gate
from .http import Server


class FakeRegistry(Server):
    def __init__(self, certificate, layers):
        """`layers` are bytes by kind, such as "model" and "template"."""
        self.gate = Gate()  # a large layer waits here, half sent
        self._blobs = {}
        self._manifest = {
            "schemaVersion": 2,
            "mediaType": "application/vnd.docker.distribution.manifest.v2+json",
            "config": self._add("docker.container.image.v1+json", b'{"model_format": "gguf"}'),
            "layers": [self._add(f"ollama.image.{kind}", data) for kind, data in layers.items()],
        }
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(*certificate)
        super().__init__(tls)
        self.model = f"{self.url.removeprefix('https://')}/library/tiny"

    def _add(self, kind, data):
        self._blobs[digest := f"sha256:{sha256(data).hexdigest()}"] = data
        return {"mediaType": f"application/vnd.{kind}", "digest": digest, "size": len(data)}

    def handle(self, exchange, _):
        if exchange.path == "/v2/library/tiny/manifests/latest":
            return exchange.reply(json.dumps(self._manifest))
        if (data := self._blobs.get(digest := exchange.path.rpartition("/")[2])) is None:
            return exchange.reply({"errors": [{"code": "MANIFEST_UNKNOWN"}]}, 404)
        if exchange.command == "HEAD":
            return exchange.reply(data)
        if exchange.path.startswith("/v2/"):  # Ollama wants to be sent to another host name
            elsewhere = f"{self.url.replace('127.0.0.1', 'localhost')}/storage/{digest}"
            return exchange.reply("", 307, {"Location": elsewhere})
        first, last = map(int, exchange.headers["Range"].removeprefix("bytes=").split("-"))
        part = memoryview(data)[first : last + 1]
        exchange.begin(206, {"Content-Length": len(part)})
        exchange.wfile.write(part[: len(part) // 2])
        if len(part) > 10**6:
            exchange.hold(self.gate)
        return exchange.wfile.write(part[len(part) // 2 :])
