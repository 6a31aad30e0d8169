"""What one record costs; `bary serve` beside the same model behind FastAPI; and its memory over a million records.

wrk sends requests of one record each over loopback. Both servers have a worker for each core, and share them with wrk.
"""

import contextlib
import json
import os
import re
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from pathlib import Path

import pandas as pd
from harness import BARY, ROOT, bary, data_folder, print_table, run

TASKS = {
    "churn": ("tables/churn", "--space classes"),
    "churn, linear": ("tables/churn", "--space classes --learner ridge --kernel linear"),
    "taxis": ("tables/taxis", "--space vector"),
    "banking77": ("text/banking77", "--space classes"),
}
RECORDS = 1000
SECONDS = 4
CONNECTIONS = 16
# It sends the records in turn, and prints the rate with two percentiles in microseconds.
SCRIPT = """
local requests, at = {}, 0
function init(words)
  for line in io.lines(words[1]) do
    local body = '{"instances":[' .. line .. ']}'
    table.insert(requests, wrk.format("POST", nil, {["Content-Type"] = "application/json"}, body))
  end
end
function request()
  at = at % #requests + 1
  return requests[at]
end
function done(summary, latency)
  local errors = summary.errors.status + summary.errors.read + summary.errors.timeout
  print(1e6 * summary.requests / summary.duration, latency:percentile(50), latency:percentile(99), errors)
end
"""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def post(url, records):
    body = json.dumps({"instances": records}).encode()
    request = urllib.request.Request(url, body, {"Content-Type": "application/json"})
    with urllib.request.urlopen(request) as response:
        return json.load(response)["predictions"]


@contextlib.contextmanager
def started(command, path, **variables):
    """Gives its URL and its process, once it answers."""
    port = free_port()
    words = [*map(str, command), "--port", str(port)]
    with subprocess.Popen(words, env=os.environ | variables, stdout=subprocess.DEVNULL) as process:
        try:
            while process.poll() is None:
                with contextlib.suppress(OSError):
                    post(f"http://127.0.0.1:{port}{path}", [])
                    break
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}", process
        finally:
            process.terminate()


def fastapi(model):
    """With uvloop and httptools, and no log of requests. Each process has one thread, as each worker of bary has."""
    options = ["--app-dir", Path(__file__).parent, "--workers", os.cpu_count(), "--log-level", "error"]
    command = [sys.executable, "-m", "uvicorn", "fastapi_app:app", *options]
    return started(command, "/answer", BARY_MODEL=str(model), OMP_NUM_THREADS="1")


def load(url, folder, seconds=SECONDS):
    """Requests a second, and the median and the 99th percentile in milliseconds."""
    words = ["wrk", "-t1", f"-c{CONNECTIONS}", "-s", folder / "load.lua"]
    records = [url, "--", folder / "records.jsonl"]
    run(*words, "-d2s", *records)  # so that every worker is up, and warm
    rate, median, tail, errors = map(float, run(*words, f"-d{seconds}s", *records).output.splitlines()[-1].split())
    assert errors == 0, url
    return rate, median / 1000, tail / 1000


def resident_mebibytes(process):
    return int(re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1]) / 1024


def answered(url):
    with urllib.request.urlopen(url + "/metrics") as response:
        return int(re.search(r"^bary_records_total (\d+)", response.read().decode(), re.MULTILINE)[1])


def growth(name, url, process, folder):
    """From a warm server on, in requests of one record."""
    before, first = resident_mebibytes(process), answered(url)
    while answered(url) < first + 10**6:
        load(url + "/predict", folder)
    return [name, f"{answered(url) - first:,}", f"{before:.1f} MiB", f"{resident_mebibytes(process):.1f} MiB"]


def measure(name, folder, costs, rates, memories):
    data, options = TASKS[name]
    model = folder / "model.bary"
    bary("train", data_folder() / data / "train.csv.gz", *options.split(), "-m", model)
    frame = pd.read_csv(data_folder() / data / "test.csv.gz").iloc[:RECORDS, :-1]
    frame.to_csv(folder / "rows.csv", index=False)
    frame.to_json(folder / "records.jsonl", orient="records", lines=True)
    times = run(ROOT / "build/bin/bary_records", model, folder / "rows.csv", folder / "records.jsonl").json()
    costs.append([name, frame.shape[1], *(f"{time:.1f} µs" for time in times.values())])

    sample = [json.loads(line) for line in (folder / "records.jsonl").read_text().splitlines()[:1]]
    with started([BARY, "serve", "-m", model], "/predict") as (url, process):
        expected = post(url + "/predict", sample)
        results = {"`bary serve`": load(url + "/predict", folder)}
        if name == "churn":
            memories.append(growth(name, url, process, folder))
    with fastapi(model) as (url, _):
        assert post(url + "/answer", sample) == expected
        results["FastAPI, `answer`"] = load(url + "/answer", folder)
        results["FastAPI, `predict`"] = load(url + "/frame", folder)
    own = results["`bary serve`"][0]
    for server, (rate, median, tail) in results.items():
        rates.append([name, server, f"{rate:,.0f}", f"{median:.2f} ms", f"{tail:.2f} ms", f"{own / rate:.1f}×"])


def main():
    costs, rates, memories = [], [], []
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "load.lua").write_text(SCRIPT)
        for name in sys.argv[1:] or TASKS:
            measure(name, Path(folder), costs, rates, memories)
    print_table(["Model", "Fields", "`Model::predict`", "`Answerer::answer`", "From JSON to JSON"], costs)
    print()
    print_table(["Model", "Server", "Requests a second", "Median", "99th percentile", "bary's rate over it"], rates)
    print()
    print_table(["Model", "Records", "Resident before", "After"], memories)


if __name__ == "__main__":
    main()
