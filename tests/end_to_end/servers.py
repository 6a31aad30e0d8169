"""`bary serve` on a free port of loopback, and a client for it."""

import contextlib
import http.client
import json
import os
import socket
import subprocess
import time
from pathlib import Path


class Server:
    def __init__(self, process, port):
        self.process, self.port = process, port

    def request(self, method, path, body=None, **headers):
        """The status, the headers and the text of the response."""
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)) as connection:
            connection.request(method, path, body, {name.replace("_", "-"): value for name, value in headers.items()})
            response = connection.getresponse()
            return response.status, response.headers, response.read().decode()

    def get(self, path, **headers):
        status, _, text = self.request("GET", path, **headers)
        assert status == 200, text
        return text

    def post(self, body, **headers):
        """The status and the JSON. A body that is not yet text is spelled as JSON."""
        text = body if isinstance(body, str | bytes) else json.dumps(body)
        status, _, reply = self.request("POST", "/predict", text, **headers)
        return status, json.loads(reply)

    def predict(self, *records, **questions):
        status, reply = self.post({"instances": records, **questions})
        assert status == 200, reply
        return reply["predictions"]

    def connect(self, start=b""):
        connection = socket.create_connection(("127.0.0.1", self.port), timeout=60)
        connection.sendall(start)
        return connection


def head(length, *headers):
    lines = ["POST /predict HTTP/1.1", "Host: localhost", f"Content-Length: {length}", *headers, "", ""]
    return "\r\n".join(lines).encode()


def response_on(connection):
    """The status and the JSON."""
    response = http.client.HTTPResponse(connection)
    response.begin()
    return response.status, json.loads(response.read())


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@contextlib.contextmanager
def serving(program, *words, environment=None):
    """Its log goes to server.log."""
    with open("server.log", "w") as log:
        command = [program, "serve", *map(str, words), "--port", "0"]
        variables = os.environ | (environment or {})
        process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log, text=True, env=variables)
    with process:
        try:
            line = process.stdout.readline()
            assert line.startswith("listening on http://"), Path("server.log").read_text()
            yield Server(process, int(line.rsplit(":", 1)[1]))
        finally:
            process.kill()
