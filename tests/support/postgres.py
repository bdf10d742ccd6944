"""A real Postgres in a temporary folder, on a free loopback port."""

import asyncio
import os
import secrets
import shutil
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psycopg
import rattler

from .http import free_port

PASSWORD = "never-on-a-page"


def installed():
    """Debian keeps the programs off the PATH."""
    found = [
        shutil.which("initdb"),
        *sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))[::-1],
    ]
    return next((Path(initdb).resolve().parent for initdb in found if initdb), None)


def from_conda_forge(package, prefix, cache):
    async def install():
        here = rattler.VirtualPackage.detect()
        gateway = rattler.Gateway(cache_dir=cache)
        found = await rattler.solve(
            ["conda-forge"], [package], gateway=gateway, virtual_packages=here
        )
        await rattler.install(found, prefix, cache_dir=cache, show_progress=False)

    with ThreadPoolExecutor() as pool:  # Playwright may have a loop running on this thread
        pool.submit(asyncio.run, install()).result()
    return prefix / "bin"


class Postgres:
    def __init__(self, downloads):
        self._folder, self._port = Path(tempfile.mkdtemp(prefix="postgres-")), free_port()
        self.programs = installed() or from_conda_forge(
            "postgresql", self._folder / "program", downloads / "packages"
        )
        # It refuses to run as root.
        self._user = "nobody" if hasattr(os, "geteuid") and os.geteuid() == 0 else None
        (self._folder / "password").write_text(PASSWORD)
        if self._user:
            shutil.chown(self._folder, self._user)
        self._run(
            "initdb", "--no-sync", "-EUTF8", "-Utester", "-Ascram-sha-256", "--pwfile=password"
        )
        with (self._folder / "data/postgresql.conf").open("a") as settings:
            settings.write(f"port={self._port}\nlisten_addresses='127.0.0.1'\n")
            settings.write("unix_socket_directories=''\nfsync=off\n")
        self.start()

    def new_database(self):
        server, name = (
            f"postgresql://tester:{PASSWORD}@127.0.0.1:{self._port}",
            secrets.token_hex(6),
        )
        with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE test_{name}")
        return f"{server}/test_{name}"

    def start(self):
        self._run("pg_ctl", "start", "--log=log")

    def stop(self):
        self._run("pg_ctl", "stop", "--mode=immediate")

    def _run(self, program, *arguments):
        command = [self.programs / program, "--pgdata=data", *arguments]
        subprocess.run(
            command, cwd=self._folder, user=self._user, check=True, stdout=subprocess.DEVNULL
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self._folder)
