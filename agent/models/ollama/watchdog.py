"""Runs a command until its own input closes, which happens even if the app is killed."""

import os
import subprocess
import sys
import threading


def keep(command: list[str]) -> int:
    child = subprocess.Popen(command, stdin=subprocess.DEVNULL)

    def stop_with_the_app() -> None:
        os.read(sys.stdin.fileno(), 1)
        if sys.platform == "win32":  # there, terminate() would leave the model's process behind
            subprocess.call(["taskkill", "/T", "/F", "/PID", str(child.pid)])
        child.terminate()
        try:
            child.wait(10)
        except subprocess.TimeoutExpired:
            child.kill()

    threading.Thread(target=stop_with_the_app, daemon=True).start()
    return child.wait()


if __name__ == "__main__":
    sys.exit(keep(sys.argv[1:]))
