import json
import socket

import pytest

from leadline.web.server import serve


def test_it_listens_on_the_loopback_interface_with_a_new_token_each_time(monkeypatch):
    bound, addresses = [], []
    monkeypatch.setattr(
        "uvicorn.Server.run", lambda _, sockets: bound.extend(s.getsockname() for s in sockets)
    )
    for _ in range(2):
        serve(lambda token: None, False, addresses.append)
    assert [host for host, _ in bound] == ["127.0.0.1"] * 2
    tokens = {address.partition("token=")[2] for address in addresses}
    assert len(tokens) == 2 and min(map(len, tokens)) >= 32


def test_the_printed_address_opens_the_page_under_a_strict_policy(untouched):
    answer = untouched.ask(f"/?token={untouched.token}")
    assert answer.status == 200 and b"<title>Leadline" in answer.body
    policy = answer.headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy and "unsafe" not in policy
    assert "Set-Cookie" not in answer.headers
    assert untouched.ask(f"/?token={untouched.token}", Host=f"localhost:{untouched.port}").status == 200


@pytest.mark.parametrize(
    "target",
    ["/", "/?token=", "/?token=wrong", "/?token=%C3%A9", "/api/queue", "/page/main.js", "//api/queue"],
)
def test_nothing_is_served_without_the_token(untouched, target):
    answer = untouched.ask(target)
    assert answer.status == 403 and untouched.token.encode() not in answer.body


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://elsewhere.example"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Host": "elsewhere.example:PORT"},
        {"Host": "127.0.0.1.elsewhere.example:PORT"},
        {"Host": "elsewhere.example:PORT", "Origin": "http://elsewhere.example:PORT"},
        {"Connection": "Upgrade", "Upgrade": "websocket", "Origin": "http://elsewhere.example"},
        {"Connection": "Upgrade", "Upgrade": "websocket"},
    ],
)
def test_other_origins_and_hosts_are_refused_even_with_the_token(untouched, headers):
    headers = {name: value.replace("PORT", str(untouched.port)) for name, value in headers.items()}
    assert untouched.ask(f"/?token={untouched.token}", **headers).status == 403
    assert untouched.ask(f"/{untouched.token}/api/queue", **headers).status == 403
    assert untouched.ask(f"/{untouched.token}/api/undo", "", **headers).status == 403


@pytest.mark.parametrize(
    "path",
    ["survey.json", "page/../app.py", "page/%2e%2e/app.py", "page/..%5capp.py", "contacts.%2e%2e", "raw/"],
)
def test_no_address_names_a_file(untouched, path):
    assert untouched.ask(f"/{untouched.token}/{path}").status in (400, 404)


def test_a_link_out_of_the_survey_is_not_followed(survey, serve, tmp_path):
    (tmp_path / "private.txt").write_text("private words")
    (survey / "report.html").unlink()
    try:
        (survey / "report.html").symlink_to(tmp_path / "private.txt")
    except OSError:
        pytest.skip("this account may not make links")
    server = serve(survey)
    answer = server.ask(f"/{server.token}/report.html")
    assert answer.status == 409 and b"leads out of the survey" in answer.body


def test_an_overlong_request_is_refused_before_it_is_read(untouched):
    head = f"POST /{untouched.token}/api/edit HTTP/1.1\r\nHost: 127.0.0.1:{untouched.port}\r\n"
    with socket.create_connection(("127.0.0.1", untouched.port)) as connection:
        connection.sendall(f"{head}Content-Length: 9000000000\r\n\r\n".encode())
        assert connection.recv(12) == b"HTTP/1.1 403"


def test_wrong_requests_get_a_reason_and_record_nothing(untouched):
    queue = untouched.get("api/queue")
    right = {"reviewer": "Ann", "edition": queue["status"]["edition"], "seen": 0}
    decision = right | {"item": queue["waiting"][0], "action": "remark", "remark": "words"}
    outline = right | {
        "line": "line_0000.xtf",
        "first": 9,
        "last": 20,
        "left": 20,
        "right": 21,
        "label": "rock",
    }
    wrong = [
        *(("decide", decision | part) for part in ({"reviewer": " "}, {"seen": 7})),
        *(("decide", decision | part) for part in ({"item": "none"}, {"action": "drop"}, {"remark": 5})),
        *(("edit", right | {"action": "reject", "soundings": ids}) for ids in ([], [-1], ["1"], [10**12])),
        *(("add", outline | part) for part in ({"line": "../x"}, {"left": "nan"}, {"label": "<b>"})),
        ("edit", right | {"action": "reject", "soundings": [1], "edition": "old"}),
        ("undo", right),
    ]
    answers = [untouched.post(f"api/{path}", **content) for path, content in wrong]
    answers += [untouched.ask(f"/{untouched.token}/api/decide", body) for body in ("", "[]", "[" * 10**5)]
    for target in "api/soundings?easting=0&northing=0&reach=1e9", "tiles/other/0/0/0", "api/waterfall?line=x":
        answers.append(untouched.ask(f"/{untouched.token}/{target}"))
    assert [answer.body for answer in answers if answer.status not in (400, 409) or not answer.body] == []
    assert json.dumps(untouched.get("api/queue")["status"]) == json.dumps(queue["status"])
