"""A throw-away Kubernetes API server on loopback, from the `etcd`, `kube-apiserver` and `openssl` on PATH."""

import http.client
import json
import secrets
import socket
import ssl
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import quote

import yaml

Json = Any


def documents(folder: Path) -> list[Json]:
    """The YAML documents of a folder's files, in the order of their names."""
    return [document for file in sorted(folder.glob("*.yaml")) for document in yaml.safe_load_all(file.read_text())]


def wait_until(is_done: Callable[[], bool], what: str) -> None:
    deadline = time.monotonic() + 180
    while not is_done():
        if time.monotonic() > deadline:
            raise TimeoutError(f"gave up waiting until {what}")
        time.sleep(0.25)


class Server:
    """One kept-alive connection to the server."""

    def __init__(self, port: int, token: str, certificate: Path) -> None:
        context = ssl.create_default_context(cafile=certificate)
        self.connection = http.client.HTTPSConnection("127.0.0.1", port, context=context, timeout=60)
        self.headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        self.resources: dict[str, dict[str, Json]] = {}
        # Those of the last response.
        self.warnings: list[str] = []

    def request(self, method: str, path: str, body: Json = None) -> tuple[int, bytes]:
        self.connection.request(method, path, None if body is None else json.dumps(body), self.headers)
        response = self.connection.getresponse()
        self.warnings = response.headers.get_all("Warning", [])
        return response.status, response.read()

    def is_ready(self) -> bool:
        try:
            return all(self.request("GET", path)[0] == 200 for path in ("/readyz", "/api/v1/namespaces/default"))
        except OSError:
            self.connection.close()
            return False

    def version(self) -> str:
        version = json.loads(self.request("GET", "/version")[1])
        return f"{version['major']}.{version['minor']}"

    def collection(self, manifest: Json) -> str | None:
        """Where kubectl would send a manifest, if discovery knows its kind."""
        api, kind, metadata = (manifest.get(key) for key in ("apiVersion", "kind", "metadata"))
        if not (api and isinstance(api, str) and isinstance(kind, str)):
            return None
        base = f"/{'apis' if '/' in api else 'api'}/{quote(api)}"
        if not self.resources.get(api):
            status, body = self.request("GET", base)
            listed = json.loads(body).get("resources", []) if status == 200 else []
            self.resources[api] = {each["kind"]: each for each in listed if "/" not in each["name"]}
        resource = self.resources[api].get(kind)
        if resource is None:
            return None
        if resource["namespaced"]:
            namespace = metadata.get("namespace") if isinstance(metadata, dict) else None
            base += "/namespaces/" + quote(namespace if namespace and isinstance(namespace, str) else "default", "")
        return f"{base}/{resource['name']}"

    def refusal(self, manifest: Json, *, dry_run: bool = True) -> str | None:
        """Why the server refuses to create an object under strict field validation, or None if it takes it."""
        collection = self.collection(manifest)
        if collection is None:
            return "no matches for this kind"
        query = "?fieldValidation=Strict" + ("&dryRun=All" if dry_run else "")
        status, body = self.request("POST", collection + query, manifest)
        return None if status == 201 else str(json.loads(body)["message"])

    def create(self, manifest: Json) -> None:
        wait_until(lambda: self.collection(manifest) is not None, f"{manifest['kind']} is served")
        if refusal := self.refusal(manifest, dry_run=False):
            raise RuntimeError(refusal)


def free_ports(count: int) -> list[int]:
    with ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


@contextmanager
def running() -> Iterator[Server]:
    """Starts a server with an empty store, and ends it afterwards. It has no controllers, and calls no webhook."""
    with tempfile.TemporaryDirectory() as name, ExitStack() as stack:
        folder, token = Path(name), secrets.token_hex(16)
        client, peer, secure = free_ports(3)
        client_url, peer_url = f"http://127.0.0.1:{client}", f"http://127.0.0.1:{peer}"
        (folder / "tokens.csv").write_text(f"{token},admin,admin,system:masters\n")
        openssl = "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out certificate.pem -subj /CN=scratch"
        subject = "subjectAltName=IP:127.0.0.1"
        subprocess.run([*openssl.split(), "-addext", subject], cwd=folder, check=True, capture_output=True)
        commands = [
            f"""etcd --data-dir store --listen-client-urls {client_url} --advertise-client-urls {client_url}
            --listen-peer-urls {peer_url} --initial-advertise-peer-urls {peer_url}
            --initial-cluster default={peer_url}""",
            f"""kube-apiserver --etcd-servers {client_url} --bind-address 127.0.0.1 --advertise-address 127.0.0.1
            --secure-port {secure} --tls-cert-file certificate.pem --tls-private-key-file key.pem
            --endpoint-reconciler-type none --service-cluster-ip-range 10.100.0.0/16 --allow-privileged
            --token-auth-file tokens.csv --authorization-mode RBAC --service-account-issuer https://127.0.0.1:{secure}
            --service-account-key-file key.pem --service-account-signing-key-file key.pem
            --disable-admission-plugins ServiceAccount,MutatingAdmissionWebhook,ValidatingAdmissionWebhook""",
        ]
        for command in commands:
            quiet = subprocess.DEVNULL
            process = stack.enter_context(subprocess.Popen(command.split(), cwd=folder, stdout=quiet, stderr=quiet))
            stack.callback(process.kill)
        server = Server(secure, token, folder / "certificate.pem")
        wait_until(server.is_ready, "the API server is ready")
        yield server
