"""A real nginx on loopback, run with the configuration that docs/deploy.md prints."""

import os
import re
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path

from tests.support.processes import free_port

MANUAL = Path(__file__).parents[2] / "docs" / "deploy.md"
NGINX = shutil.which("nginx", path=f"{os.environ.get('PATH', '')}:/usr/sbin")


def file_in_manual(path):
    """The block that a comment names."""
    blocks = re.findall(r"^```\w+\n(.*?)^```", MANUAL.read_text(), re.DOTALL | re.MULTILINE)
    (block,) = (each for each in blocks if f"# {path}\n" in each)
    return block


def make_certificate(folder):
    request = (
        "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost "
        "-addext subjectAltName=IP:127.0.0.1 -keyout privkey.pem -out fullchain.pem"
    )
    subprocess.run(["openssl", *request.split()], cwd=folder, check=True, capture_output=True)


@contextmanager
def nginx(folder, port, upstream_port, prefix):
    """Its logs, and its self-signed `fullchain.pem`, are in `folder`."""
    make_certificate(folder)
    installation = file_in_manual("/etc/nginx/conf.d/spillwire.conf")
    for theirs, ours in {
        "location / ": f"location {prefix}/ ",
        "listen 80;": f"listen 127.0.0.1:{free_port()};",
        "listen 443 ": f"listen 127.0.0.1:{port} ",
        "127.0.0.1:8000;": f"127.0.0.1:{upstream_port};",
        "/etc/ssl/spillwire": str(folder),
        "/var/log/nginx": str(folder),
    }.items():
        assert theirs in installation
        installation = installation.replace(theirs, ours)
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    scratch = "".join(f"{kind}_temp_path {folder}/{kind};" for kind in kinds)
    # The usual logs are on, as in Debian's own file, to catch whatever falls through to them.
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {folder}/pid; error_log {folder}/error.log;"
        f"events {{}} http {{ {scratch} access_log {folder}/access.log;\n{installation} }}"
    )
    with subprocess.Popen([NGINX, "-c", folder / "nginx.conf", "-e", "stderr"]) as process:
        try:
            while not _is_listening(port):
                assert process.poll() is None, "nginx refused its configuration."
                time.sleep(0.01)
            yield
        finally:
            process.terminate()


def _is_listening(port):
    with suppress(ConnectionRefusedError), socket.create_connection(("127.0.0.1", port)):
        return True
    return False
