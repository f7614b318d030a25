"""sc.fetch, against an HTTP server of the test's own on loopback."""

import contextlib
import gzip
import http.server
import io
import json
import ssl
import threading

import pytest
from PIL import Image

from api_client import ask, free_port
from harness import PATIENCE_S, run, run_scene, wait_until

# The scene fetches what the test asks for, and prints the outcome as JSON.
SCENE = '''local sc = require "scenecast"
local count = 0
sc.on_event("fetch", function(order)
  count = count + 1
  local label = "outcome " .. count .. " "
  sc.task(function()
    local response, problem = sc.fetch(order.url, order.options)
    local outcome = response or { problem = problem }
    if response then outcome.parsed, outcome.type = response:json(), response.headers["Content-TYPE"] end
    if response and not utf8.len(response.body) then outcome.body = nil end
    print(label .. sc.json.encode(outcome))
  end)
end)'''
DIRECT = {"no_proxy": "*"}


def png(color):
    data = io.BytesIO()
    Image.new("RGB", (8, 8), color).save(data, "PNG")
    return data.getvalue()


class Handler(http.server.BaseHTTPRequestHandler):
    def answer(self):
        self.server.paths.append(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        _, route, argument = (self.path + "/").split("/", 2)
        if route == "held":
            self.server.released.wait(PATIENCE_S)
        status, headers, content = {
            "redirect": lambda: (302, [("Location", argument[:-1] or "/redirect")], b""),
            "see-other": lambda: (303, [("Location", "/list")], b""),
            "missing": lambda: (404, [("X-Twice", "a"), ("X-Twice", "b")], b"<html>"),
            "bomb": lambda: (200, [("Content-Encoding", "gzip")], gzip.compress(bytes(17 << 20), 1)),
            "picture": lambda: (200, [], png(argument[:-1])),
        }.get(route, lambda: (200, [("Content-Type", "application/json")], json.dumps(
            {"method": self.command, "path": self.path, "body": body, "headers": dict(self.headers)}).encode()))()
        with contextlib.suppress(OSError):
            self.send_response(status)
            for header in (*headers, ("Content-Length", len(content))):
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(content)

    do_GET = do_POST = do_PUT = do_DELETE = answer

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def web_server(tls=None):
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.socket.listen(256)
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.paths, server.released = [], threading.Event()
        server.url = f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield server
        server.released.set()
        server.shutdown()


@pytest.fixture
def web():
    with web_server() as server:
        yield server


def fetcher(server):
    count = 0

    def fetch(url, **options):
        nonlocal count
        count += 1
        assert ask(server, "POST", "events/fetch", {"url": url, "options": options}).status == 200
        return json.loads(server.wait_for(f"outcome {count} ").split(" ", 2)[2])
    return fetch


def test_requests_and_responses(serve, web):
    fetch = fetcher(serve(SCENE, env=DIRECT))
    outcome = fetch(web.url + "/a b/é?q=%41", headers={"X-Key": 7})
    assert (outcome["status"], outcome["ok"], outcome["type"]) == (200, True, "application/json")
    assert outcome["parsed"]["path"].upper() == "/A%20B/%C3%A9?Q=%41" and outcome["parsed"]["headers"]["X-Key"] == "7"
    sent = fetch(web.url, json={"a": [1]})["parsed"]
    assert (sent["method"], sent["body"], sent["headers"]["Content-Type"]) == ("POST", '{"a":[1]}', "application/json")
    sent = fetch(web.url, method="put", body="text")["parsed"]
    assert (sent["method"], sent["body"]) == ("PUT", "text")
    assert fetch(web.url, method="DELETE")["parsed"]["method"] == "DELETE"
    outcome = fetch(web.url + "/missing")
    assert (outcome["status"], outcome["ok"], outcome["headers"]["x-twice"]) == (404, False, "a, b")
    assert outcome["body"] == "<html>" and "parsed" not in outcome
    assert fetch(web.url + "/redirect//there")["url"] == web.url + "/there"


def test_a_redirect_does_not_repeat_a_put_or_a_delete_at_another_url(serve, web):
    fetch = fetcher(serve(SCENE, env=DIRECT))
    assert fetch(web.url + "/redirect//list", method="PUT", body="text")["status"] == 302
    outcome = fetch(web.url + "/see-other", method="DELETE")
    assert (outcome["status"], outcome["ok"], outcome["headers"]["location"]) == (303, False, "/list")
    assert "/list" not in web.paths
    assert fetch(web.url + "/see-other", body="text")["parsed"]["method"] == "GET"


def test_a_fetch_that_fails_names_the_cause(serve, web):
    fetch = fetcher(serve(SCENE, env=DIRECT))
    assert "redirects" in fetch(web.url + "/redirect")["problem"]
    assert "a URL that is neither" in fetch(web.url + "/redirect/file:///dev/null")["problem"]
    assert "larger than 16 MiB" in fetch(web.url + "/bomb")["problem"]
    assert "timed out" in fetch(web.url + "/held", timeout=0.05)["problem"]
    assert "connect" in fetch(f"http://127.0.0.1:{free_port()}/")["problem"]


def test_a_wrong_request_is_an_error_at_its_line():
    mistakes = {
        '"file:///dev/null", print': "must start with http:// or https://",
        '"http://", print': "the URL is malformed",
        'url, { headers = { A = "b\\r\\nC: d" } }, print': "the header A holds a line break",
        'url, { headers = { ["A: b"] = "c" } }, print': "is not a header's name",
        'url, { method = "GET /x" }, print': "is not an HTTP method",
        'url, { method = "GET", body = "x" }, print': "a GET request has no body",
        'url, { json = print }, print': "JSON cannot hold a function",
        'url, { save = "../x.png" }, print': "save: ",
        'url, { timeot = 1 }, print': "did you mean 'timeout'?",
        'url': "task",
    }
    result = run_scene('local sc = require "scenecast"; local url = "http://127.0.0.1:1/"\n' + "\n".join(
        f"print(select(2, pcall(function() sc.fetch({arguments}) end)))" for arguments in mistakes)
        + "\nsc.fetch(url, print)", ticks=3)
    *errors, last = result.stdout.splitlines()
    for message, line in zip(mistakes.values(), errors, strict=True):
        assert "main.lua:" in line and message in line
    assert last == "nil\t--ticks opens no socket, so nothing can be fetched"


def test_certificates_are_checked(serve, web, tmp_path):
    certificate, key = tmp_path / "certificate.pem", tmp_path / "key.pem"
    run("openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes",
        "-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    with web_server(tls) as secure:
        assert "certificate" in fetcher(serve(SCENE, env=DIRECT))(secure.url)["problem"]
        fetch = fetcher(serve(SCENE, env={**DIRECT, "SSL_CERT_FILE": str(certificate)}))
        assert fetch(secure.url)["status"] == 200
        assert "certificate" in fetch(secure.url.replace("127.0.0.1", "localhost"))["problem"]
        assert "from https to http" in fetch(f"{secure.url}/redirect/{web.url}")["problem"] and not web.paths


def test_save_replaces_a_file_only_with_a_good_one(serve, web, tmp_path):
    server = serve(SCENE, "--state", tmp_path / "state", env=DIRECT)
    fetch = fetcher(server)
    for color in ("red", "blue"):
        assert fetch(f"{web.url}/picture/{color}", save="sky.png")["path"] == "media:sky.png"
    assert "status 404" in fetch(web.url + "/missing", save="sky.png")["problem"]
    assert "problem" in fetch(web.url + "/json", save="sky.png")
    assert ask(server, "GET", "media/sky.png").body == png("blue")


def test_many_slow_fetches_all_end_and_a_reload_cancels_them(serve, web):
    source = f'''local sc = require "scenecast"
        local run, ended = sc.reloaded and "second" or "first", 0
        for _ = 1, 150 do
          sc.fetch("{web.url}/held/" .. run, function(response)
            ended = ended + (response.ok and 1 or 0)
            if ended == 1 or ended == 150 then print(run, "ended", ended) end
          end)
        end'''
    server = serve(source, env=DIRECT)
    wait_until(lambda: len(web.paths) == 128, "the fetches that run at once")
    server.scene.write_text(source.replace("second", "broken") + "\nerror 'no'")
    assert ask(server, "POST", "reload").status != 200
    server.scene.write_text(source)
    assert ask(server, "POST", "reload").status == 200
    web.released.set()
    server.wait_for("second\tended\t150")
    assert "first" not in server.output() and "/held/broken" not in web.paths
