"""A real nginx on a free loopback port, with the configuration that the manual gives."""

import re
import shutil
import socket
import subprocess
from contextlib import contextmanager, suppress

from .app import ROOT
from .certificate import make_certificate
from .http import eventually, free_port
from .postgres import from_conda_forge


@contextmanager
def nginx_before(app, folder, downloads, second=None):
    """Yields its https address."""
    program = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
    program = (
        program or from_conda_forge("nginx", folder / "nginx", downloads / "packages") / "nginx"
    )
    make_certificate(folder)
    server, upstream = re.findall(
        r"(?s)```nginx\n(.*?)```", (ROOT / "docs/class.md").read_text("utf-8")
    )
    port = free_port()
    if second:
        server = upstream + server.replace("127.0.0.1:8501", "threadglass")
    ports = {"443": f"127.0.0.1:{port}", "8501": app.port, "8502": second and second.port}
    server = re.sub("|".join(ports), lambda found: str(ports[found[0]]), server)
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    paths = "".join(f"{kind}_temp_path {folder}/{kind}; " for kind in kinds)
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {folder}/pid; events {{}}\n"
        f"http {{ access_log off; {paths}\n{server} }}"
    )

    def listens():
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return True

    command = [program, "-e", "stderr", "-p", folder, "-c", folder / "nginx.conf"]
    with subprocess.Popen(command) as process:
        try:
            eventually(listens)
            yield f"https://class.localhost:{port}"  # the browser itself takes this for loopback
        finally:
            process.terminate()
