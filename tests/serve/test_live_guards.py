"""What the server refuses. Each test talks only to a server of its own."""
import contextlib
import http.client
import json
import random
import socket
from urllib.parse import urlsplit

import pytest

from mscsim.live import SessionError


def ask(session, method, path, body=None, headers=()):
    with contextlib.closing(http.client.HTTPConnection(urlsplit(session.url).netloc, timeout=120)) as connection:
        connection.request(method, path, body, dict(headers))
        response = connection.getresponse()
        return response.status, response.read()


def connect(session):
    return socket.create_connection(("127.0.0.1", urlsplit(session.url).port), timeout=120)


@pytest.mark.parametrize("headers, status", [
    ({"Host": "example.org"}, 403), ({"Host": "localhost.example.org"}, 403),
    ({"Host": "localhost:1.example.org"}, 403),
    ({"Origin": "http://example.org"}, 403), ({"Origin": "null"}, 403), ({"Origin": "http://127.0.0.1:1"}, 403),
    ({"Transfer-Encoding": "chunked"}, 411), ({"Content-Encoding": "gzip"}, 415), ({"Content-Length": "-1"}, 400)])
def test_a_request_with_foreign_headers_is_refused_and_does_nothing(session, headers, status):
    refused, answer = ask(session, "POST", "/api/v1/step", headers=headers)
    assert refused == status and json.loads(answer)["error"]
    assert session.metrics()["time_s"] == 0


@pytest.mark.parametrize("headers", [
    {"Host": "localhost:9000", "Origin": "http://localhost:9000"}, {"Range": "bytes=900000-,5-6"},
    {"Content-Type": "application/x-www-form-urlencoded"}, {"Content-Type": "multipart/form-data"},
    {"Accept-Encoding": "br, gzip"}])
def test_a_tunnel_and_the_habits_of_clients_are_served(session, headers):
    status, answer = ask(session, "POST", "/api/v1/step", '{"seconds": 7}' + " " * 10000, headers)
    assert (status, json.loads(answer)["time_s"]) == (200, 7)


def test_a_post_needs_no_length(session):
    with connect(session) as connection:
        connection.sendall(b"POST /api/v1/step HTTP/1.1\r\nHost: localhost\r\n\r\n")
        assert connection.recv(12) == b"HTTP/1.1 200"


@pytest.mark.parametrize("path", ["/api/v1/step", "/" + "x" * 9000], ids=["foreign", "overlong"])
def test_the_unread_body_of_a_refused_request_is_not_taken_for_another(session, path):
    body = b"POST /api/v1/step HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n"
    with connect(session) as connection, contextlib.suppress(ConnectionError):
        connection.sendall(f"POST {path} HTTP/1.1\r\nHost: localhost\r\nOrigin: http://example.org\r\n"
                           f"Content-Length: {len(body)}\r\n\r\n".encode())
        assert connection.recv(10) == b"HTTP/1.1 4"
        connection.sendall(body)
        while connection.recv(4096):
            pass
    assert session.metrics()["time_s"] == 0


def test_an_oversized_body_is_refused(session):
    status, answer = ask(session, "POST", "/api/v1/step", " " * 8_000_001)
    assert status == 413 and "8000000" in json.loads(answer)["error"]
    assert session.metrics()["time_s"] == 0


def test_no_path_in_a_request_is_read(session, tmp_path):
    graph, trace = tmp_path / "graph.json", tmp_path / "trace.csv"
    graph.write_text('{"operators": [{"id": "private", "rate": 1}]}')
    trace.write_text("time,rate\n0,1\n10,2\n")
    traced = {"operators": [{"id": "in", "rate": {"trace": str(trace), "values": "rates"}}]}
    for application in ({"graph": str(graph)}, {"graph": "bundled:workloads/graphs/yahoo.yaml"}, traced):
        named = {"name": "new", **application}
        for route, body in (("applications", named), ("preview", named), ("events", {"submit": named}),
                            ("step", {"actions": [{"submit": named}]}), ("import", traced)):
            with pytest.raises(SessionError, match="file") as refusal:
                session.call("POST", route, body)
            assert refusal.value.status == 400
    for path in (str(graph), f"/api/v1/../../..{graph}", "/style.css"):
        assert ask(session, "GET", path)[0] == 404


@pytest.mark.parametrize("method, route, body, status, words", [
    ("GET", "nothing", None, 404, "openapi.json"), ("GET", "step", None, 405, "POST"),
    ("PUT", "step", None, 405, "POST"),
    ("GET", "metrics", "{}", 400, "only POST"), ("POST", "preview?algoritm=greedy", "{}", 400, "algoritm"),
    ("POST", "step", {"second": 1}, 400, "did you mean 'seconds'"), ("POST", "step", {"seconds": -1}, 400, "seconds"),
    ("POST", "step", {"until": 5}, 400, "past"), ("POST", "step", {"until": 50, "seconds": 1}, 400, "not both"),
    ("POST", "step", '{"seconds": .nan}', 400, "seconds"), ("POST", "step", "[" * 5000, 400, "nesting"),
    ("POST", "events", {"at": 99, "fail": {"site": "east"}}, 400, "leave out 'at'"),
    ("POST", "events", {"fail": {"site": "eats"}}, 400, "did you mean 'east'"),
    ("POST", "events", {"resize": {"site": "east", "nodes": 99}}, 400, "cannot grow"),
    ("POST", "applications", {"name": "job", "operators": [{"id": "in", "rate": 1}]}, 400, "job"),
    ("DELETE", "applications/jb", None, 400, "did you mean 'job'"),
    ("DELETE", "applications/%FF%00", None, 400, "text"),
    ("POST", "reset", {"seed": -1}, 400, "seed"), ("POST", "import", "hello", 400, "Flink")],
    ids=lambda value: str(value)[:20])
def test_a_bad_request_is_explained_and_changes_nothing(session, method, route, body, status, words):
    session.step(until=20)
    before = session.export()
    with pytest.raises(SessionError, match=words) as refusal:
        session.call(method, route, body)
    assert refusal.value.status == status
    assert session.export() == before


def test_damaged_bodies_get_an_answer_in_json_and_never_a_failure(session):
    draw = random.Random(1)
    application = {"name": "new", "operators": [{"id": "a", "rate": 5}, {"id": "b", "cost": 1}],
                   "edges": [{"from": "a", "to": "b"}]}
    bodies = {"applications": application, "preview": application, "import": application,
              "events": {"move": {"application": "job", "operator": "count", "site": "west"}},
              "step": {"actions": [{"fail": {"link": ["east", "west"]}}], "seconds": 1}}
    for _ in range(400):
        route, body = draw.choice(list(bodies.items()))
        damaged = bytearray(json.dumps(body).encode())
        at = draw.randrange(len(damaged))
        damaged[at:at + draw.randrange(4)] = draw.choice([draw.randbytes(2), b"null", b"[]", b"1e999", b"*a", b""])
        status, answer = ask(session, "POST", "/api/v1/" + route, bytes(damaged))
        assert status in (200, 400) and json.loads(answer), damaged
    with connect(session) as connection:
        connection.sendall(b"not http\r\n\r\n")
        assert connection.recv(12) == b"HTTP/1.1 400"
    assert "job" in session.summary()["applications"]


def test_a_port_in_use_and_bad_flags_are_bad_input(session, mscsim, saved, experiment):
    path = saved(experiment)
    assert "--port" in mscsim("serve", path, "--port", urlsplit(session.url).port, status=2).stderr
    for flag, value in (("--port", 70000), ("--timeout", 0), ("--seed", -1)):
        assert flag in mscsim("serve", path, f"{flag}={value}", status=2).stderr
