"""`bary serve`, through its socket."""

import base64
import contextlib
import gzip
import io
import json
import shutil
import signal
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from PIL import Image
from prometheus_client.parser import text_string_to_metric_families
from servers import eventually, head, response_on, serving
from tables import LINE, lines, write
from test_records import answers, as_csv, in_base64, orders, write_pictures

ONE = json.dumps({"instances": [{"x": 1}]}).encode()


def train_line(bary, slope):
    bary("train", write("line.csv", lines("x,y", *(f"{k / 2},{slope * k / 2}" for k in range(9)))), LINE)


@pytest.fixture
def line(bary):
    train_line(bary, 2)
    return bary


@pytest.fixture
def server(line):
    with serving(line.path, "-m", "model") as started:
        yield started


def slope_of(server):
    return round(server.predict({"x": 1})[0]["y"])


def metrics_of(server):
    families = text_string_to_metric_families(server.get("/metrics"))
    return {(one.name, *one.labels.values()): one.value for family in families for one in family.samples}


def test_it_answers_in_order_as_the_command_does(bary):
    records = orders()
    bary("train", write("a.csv", as_csv(records)), "--space classes --learner ridge --calibrate 0.3 -m model")
    expected = answers(bary, "-m model --probabilities --risk --coverage 0.8 --top 2 --keep id", *records[:9])
    with serving(bary.path, "-m", "model", "--keep", "id") as server:
        asked = {"probabilities": True, "risk": True, "coverage": 0.8, "top": 2}
        replies = server.predict(*records[:4], {"size": "x"}, *records[4:9], **asked)
        assert list(replies.pop(4)) == ["error"]
        for reply, one in zip(replies, expected, strict=True):
            assert (list(reply), reply["id"], reply["set"]) == (list(one), one["id"], one["set"])
            assert reply["probabilities"] == pytest.approx(one["probabilities"], abs=1e-4)
        assert server.predict() == []

        model = json.loads(text := server.get("/model"))
        kinds = {one["name"]: (one["type"], one["required"]) for one in model["inputs"]}
        assert kinds == {
            "size": ("number", False),
            "town": ("category", True),
            "day": ("date", True),
            "body": ("text", True),
        }
        assert server.predict(model["example"])[0]["topic"] in {"card", "transfer", "login"}
        assert not any(records[k][name] in text for k in range(9) for name in ["id", "body", "day"])


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ("", 400, "not JSON"),
        (b'{"instances": ["\xff"]}', 400, "not JSON"),
        ({"x": 1}, 400, "instances"),
        ({"instances": {"x": 1}}, 400, "must be a list"),
        ({"instances": [], "top": -1}, 400, "whole number"),
        ({"instances": [], "top": 101}, 400, "to 100"),
        ({"instances": [], "probabilities": True}, 400, "needs outputs that are labels"),
        ({"instances": [], "coverage": 0.9}, 400, "calibrate"),
        ({"instances": [], "explain": 1}, 400, "training rows"),
        ('{"instances":' + "[" * 100_000, 400, "nested deeper"),
        ({"instances": [1] * 10_001}, 413, "more records"),
        ({"instances": [[0] * 1_000_000]}, 413, "more values"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_request_is_refused_with_its_cause(server, body, status, cause):
    said, reply = server.post(body)
    assert (said, cause in reply["error"]) == (status, True)
    assert slope_of(server) == 2


def test_a_size_past_the_limit_is_refused_before_the_body_is_sent(server):
    with server.connect(head(16 * 2**20 + 1)) as connection:
        assert response_on(connection)[0] == 413
    with server.connect(b"GET /health HTTP/1.1\r\nHost: localhost\r\n" + b"A: b\r\n" * 5000) as connection:
        assert response_on(connection)[0] == 431
    chunked = b"POST /predict HTTP/1.1\r\nHost: localhost\r\nTransfer-Encoding: chunked\r\n\r\n"
    with server.connect(chunked + b"1000001\r\n") as connection:
        assert response_on(connection)[0] == 413
    with server.connect(chunked + b"%x\r\n%s\r\n0\r\n\r\n" % (len(ONE), ONE)) as connection:
        assert response_on(connection)[0] == 200
    assert server.post(b" " * 17 * 2**20)[0] == 413
    assert server.post(gzip.compress(ONE), Content_Encoding="gzip")[0] == 415
    assert len(server.predict(*[{"x": 1}] * 10_000)) == 10_000


def test_it_speaks_http(server):
    with server.connect(head(len(ONE), "Expect: 100-continue")) as connection:
        assert connection.recv(99) == b"HTTP/1.1 100 Continue\r\n\r\n"
        connection.sendall(ONE)
        assert response_on(connection)[0] == 200
        connection.sendall(head(len(ONE)) + ONE)
        assert response_on(connection)[0] == 200
        connection.sendall(b"no request\r\n\r\n")
        assert response_on(connection)[0] == 400
    status, headers, text = server.request("HEAD", "/health")
    assert (status, headers["Content-Length"], text) == (200, str(len(server.get("/health"))), "")
    assert server.request("GET", "/predict")[1]["Allow"] == "POST"
    assert server.request("GET", "/model.bary")[0] == 404
    assert server.request("POST", "/predict?top=3", ONE)[0] == 400


def test_it_listens_on_loopback_and_refuses_a_foreign_host(server):
    assert f"0100007F:{server.port:04X} 00000000:0000 0A" in Path("/proc/net/tcp").read_text()
    for host in ["localhost", f"LOCALHOST:{server.port}", "127.0.0.1:1", "[::1]:80", "[::1]"]:
        assert server.post(ONE, Host=host)[0] == 200
    for host in ["example.com", "localhost.example.com", "127.0.0.1.example.com:80", ""]:
        assert server.post(ONE, Host=host)[0] == server.request("GET", "/model", Host=host)[0] == 403
    assert server.post(ONE, Origin="http://example.com")[0] == 403
    assert server.post(ONE, Origin=f"http://127.0.0.1:{server.port}")[0] == 200


def test_another_address_needs_a_token_or_to_be_told(line, server):
    assert "--no-token" in line.error("serve -m model --host 0.0.0.0 --port 0", status=2)
    assert "must hold a token" in line.error("serve -m model --port 0 --token-file", write("empty", "\n"), status=2)
    assert "cannot listen" in line.error("serve -m model --port", server.port)
    with serving(line.path, "-m", "model", "--host", "0.0.0.0", "--no-token") as other:
        assert other.post(ONE, Host="example.com")[0] == 200
    for words, environment in [(["--token-file", write("token", "secret\n")], {}), ([], {"BARY_TOKEN": "secret"})]:
        with serving(line.path, "-m", "model", "--host", "0.0.0.0", *words, environment=environment) as other:
            assert other.post(ONE, Authorization="Bearer secret")[0] == 200
            for wrong in ["", "Bearer ", "Bearer secre", "Bearer secretsecret", "secret"]:
                assert other.post(ONE, Authorization=wrong)[0] == 401
            statuses = [other.request("GET", path)[0] for path in ["/model", "/metrics", "/health", "/"]]
            assert statuses == [401, 401, 200, 200]


def test_a_picture_is_never_a_files_name(bary):
    write_pictures("photos/light", lambda picture: 128 + picture // 2)
    write_pictures("photos/dark", lambda picture: picture // 2)
    bary("train photos --space classes --learner ridge -m model")
    huge = io.BytesIO()
    Image.new("1", (7000, 7000)).save(huge, "png")
    with serving(bary.path, "-m", "model") as server:
        pictures = [in_base64("photos/dark/0.png"), "photos/dark/0.png", str(Path("photos/dark/0.png").resolve())]
        good, *named, large = server.predict(*pictures, base64.b64encode(huge.getvalue()).decode())
    assert good == {"class": "dark"}
    assert all("base64" in reply["error"] for reply in named)
    assert "above the limit" in large["error"]


def test_a_slow_client_times_out_and_holds_up_no_other(line):
    with serving(line.path, "-m", "model", "--timeout", "0.5", "--threads", "1") as server:
        slow = [server.connect(start) for start in [b"", b"POST /predict HTTP/1.1\r\nA: ", head(10**6)]]
        assert slope_of(server) == 2
        for connection in slow:
            with connection, pytest.raises(ConnectionError):
                for _ in range(3000):  # a byte now and then does not buy more time
                    connection.sendall(b"a")
                    time.sleep(0.02)


def test_overload_gets_503_and_passes(line):
    with serving(line.path, "-m", "model", "--timeout", "60") as server:
        with contextlib.ExitStack() as stack:
            for _ in range(16):
                connection = stack.enter_context(server.connect(head(16 * 2**20, "Expect: 100-continue")))
                assert b"100" in connection.recv(99)
            status, headers, _ = server.request("POST", "/predict", ONE)
            assert (status, headers["Retry-After"]) == (503, "1")
            assert server.get("/health")
        eventually(lambda: server.post(ONE)[0] == 200)


def test_a_body_in_chunks_counts_for_what_has_arrived(server):
    start = b"POST /predict HTTP/1.1\r\nHost: localhost\r\nTransfer-Encoding: chunked\r\n\r\n1\r\n{\r\n"
    with contextlib.ExitStack() as stack:
        for _ in range(40):
            stack.enter_context(server.connect(start))
        assert slope_of(server) == 2


def test_a_full_queue_gets_503(bary):
    write_pictures("in")
    bary("train in --outputs in --space patches --time-limit 0 -m model")
    Image.new("L", (500, 500)).save("large.png")
    slow = json.dumps({"instances": [in_base64("large.png")] * 500}).encode()
    with serving(bary.path, "-m", "model", "--threads", "1") as server, contextlib.ExitStack() as stack:
        stack.enter_context(server.connect(head(len(slow)) + slow))
        for _ in range(800):
            stack.enter_context(server.connect(head(len(ONE)) + ONE))
            if ("bary_requests_total", "/predict", "503") in metrics_of(server):
                break
        assert metrics_of(server)["bary_requests_total", "/predict", "503"] > 0


def test_a_new_model_is_taken_up_without_dropping_a_request(line, server):
    done = threading.Event()

    def ask():
        slopes = []
        while not done.is_set():
            slopes.append(slope_of(server))
        return slopes

    with ThreadPoolExecutor(2) as pool:
        clients = [pool.submit(ask) for _ in range(2)]
        try:
            shutil.copy("model", "first")
            train_line(line, 3)
            eventually(lambda: slope_of(server) == 3)
            write("model", Path("first").read_bytes()[:-9])
            eventually(lambda: "the old model stays in service" in Path("server.log").read_text())
            assert slope_of(server) == 3
            shutil.copy("first", "model")
            eventually(lambda: slope_of(server) == 2)
        finally:
            done.set()
    assert all(set(client.result()) == {2, 3} for client in clients)
    metrics = metrics_of(server)
    assert (metrics["bary_model_reloads_total", "taken"], metrics["bary_model_reloads_total", "refused"]) == (2, 1)


def test_sigterm_finishes_what_is_in_flight(server):
    def is_closed():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", server.port)) != 0

    with server.connect() as idle, server.connect(head(len(ONE)) + ONE[:5]) as busy:
        assert slope_of(server) == 2
        server.process.send_signal(signal.SIGTERM)
        eventually(is_closed)
        assert idle.recv(1) == b""
        busy.sendall(ONE[5:])
        assert response_on(busy) == (200, {"predictions": [{"y": pytest.approx(2)}]})
    assert server.process.wait(60) == 0


def test_the_metrics_count_what_was_done(server):
    server.predict({"x": 1}, {"x": "?!"}, {"x": 2})
    server.post("{")
    server.request("GET", '/"odd"')
    metrics = metrics_of(server)
    assert (metrics["bary_records_total",], metrics["bary_record_errors_total",]) == (3, 1)
    requests = {key[1:]: count for key, count in metrics.items() if key[0] == "bary_requests_total"}
    assert requests == {("/predict", "200"): 1, ("/predict", "400"): 1, ("other", "404"): 1}
    assert (
        metrics["bary_request_duration_seconds_bucket", "+Inf"] == metrics["bary_request_duration_seconds_count",] == 1
    )
