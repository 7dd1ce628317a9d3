"""Loopback mocks of the webhook services. Each checks a request as its service does, and answers in its way."""

import base64
import hmac
import json
import ssl
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import Any
from urllib.parse import parse_qs, urlsplit

TOKEN, SECRET = "mock-token-0123456789", "SECmock+secret/42"
PATHS = {
    "json": f"/hooks/{TOKEN}",
    "slack": f"/services/T0/B0/{TOKEN}",
    "feishu": f"/open-apis/bot/v2/hook/{TOKEN}",
    "dingtalk": f"/robot/send?access_token={TOKEN}",
    "wecom": f"/cgi-bin/webhook/send?key={TOKEN}",
}
SIGNED = ("json", "feishu", "dingtalk")


@dataclass(frozen=True)
class Reply:
    status: int
    body: Any = ""
    headers: dict[str, str] = field(default_factory=dict)


ACCEPTED = {
    "json": Reply(204),
    "slack": Reply(200, "ok"),
    "feishu": Reply(200, {"code": 0, "data": {}, "msg": "success"}),
    "dingtalk": Reply(200, {"errcode": 0, "errmsg": "ok"}),
    "wecom": Reply(200, {"errcode": 0, "errmsg": "ok"}),
}
# These repeat the secrets, as a careless service might.
REFUSED = {
    "json": Reply(403, f"{TOKEN} {SECRET}"),
    "slack": Reply(404, "no_service"),
    "feishu": Reply(200, {"code": 19021, "msg": f"sign match fail: {TOKEN} {SECRET}"}),
    "dingtalk": Reply(200, {"errcode": 310000, "errmsg": f"sign not match: {TOKEN} {SECRET}"}),
    "wecom": Reply(200, {"errcode": 93000, "errmsg": f"invalid webhook url: {TOKEN}"}),
}
BUSY = {
    "json": Reply(503),
    "slack": Reply(429, "rate_limited"),
    "feishu": Reply(200, {"code": 11232, "msg": "frequency limited"}),
    "dingtalk": Reply(200, {"errcode": 410100, "errmsg": "send too fast"}),
    "wecom": Reply(200, {"errcode": 45009, "errmsg": "api freq out of limit"}),
}


def _mac(key: str, message: bytes) -> bytes:
    return hmac.digest(key.encode(), message, "sha256")


def _json(request: BaseHTTPRequestHandler, raw: bytes, body: Any) -> str:
    assert request.headers["X-Msprof-Cluster-Signature"] == f"sha256={_mac(SECRET, raw).hex()}"
    assert set(body) == {"version", "id", "sent_at", "title", "text", "link", "details"}
    assert body["version"] == 1
    assert abs(body["sent_at"] - time.time()) < 3600
    return f"{body['title']}\n{body['text']}"


def _slack(_request: BaseHTTPRequestHandler, _raw: bytes, body: Any) -> str:
    assert body["mrkdwn"] is False
    assert len(body["text"]) <= 4000
    assert not {"<", ">"} & set(body["text"])
    return str(body["text"]).replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def _feishu(_request: BaseHTTPRequestHandler, raw: bytes, body: Any) -> str:
    assert len(raw) <= 20_000
    assert abs(int(body["timestamp"]) - time.time()) < 3600
    assert base64.b64decode(body["sign"], validate=True) == _mac(f"{body['timestamp']}\n{SECRET}", b"")
    assert body["msg_type"] == "text"
    assert "<at" not in body["content"]["text"]
    return str(body["content"]["text"])


def _dingtalk(request: BaseHTTPRequestHandler, raw: bytes, body: Any) -> str:
    query = {name: value for name, (value,) in parse_qs(urlsplit(request.path).query).items()}
    assert len(raw) <= 20_000
    assert abs(int(query["timestamp"]) / 1000 - time.time()) < 3600
    assert base64.b64decode(query["sign"], validate=True) == _mac(SECRET, f"{query['timestamp']}\n{SECRET}".encode())
    assert (body["msgtype"], set(body)) == ("text", {"msgtype", "text"})
    assert "@" not in body["text"]["content"]
    return str(body["text"]["content"])


def _wecom(_request: BaseHTTPRequestHandler, _raw: bytes, body: Any) -> str:
    assert (body["msgtype"], set(body["text"])) == ("text", {"content"})
    assert len(body["text"]["content"].encode()) <= 2048
    assert "<@" not in body["text"]["content"]
    return str(body["text"]["content"])


_READERS: dict[str, Callable[[BaseHTTPRequestHandler, bytes, Any], str]] = {
    "json": _json,
    "slack": _slack,
    "feishu": _feishu,
    "dingtalk": _dingtalk,
    "wecom": _wecom,
}


class Webhook:
    """A context manager, which fails the test if any request was malformed. `script` is answered before it accepts."""

    def __init__(self, kind: str, *script: Reply, tls: ssl.SSLContext | None = None) -> None:
        self.kind, self.script = kind, list(script)
        self.requests: list[tuple[float, Any]] = []  # when each came, and its body
        self.delivered: list[str] = []
        self._faults: list[Exception] = []
        answer = self._answer

        class Handler(BaseHTTPRequestHandler):
            timeout = 60

            def do_POST(self) -> None:
                reply = answer(self)
                body = (reply.body if isinstance(reply.body, str) else json.dumps(reply.body)).encode()
                self.send_response_only(reply.status)
                for name, value in {"Content-Length": str(len(body)), **reply.headers}.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(body)

        self._server = HTTPServer(("127.0.0.1", 0), Handler)
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True, do_handshake_on_connect=False)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self._server.server_port}{PATHS[kind]}"

    def __enter__(self) -> "Webhook":
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._server.shutdown()
        self._server.server_close()
        if self._faults:
            raise self._faults[0]

    def _answer(self, request: BaseHTTPRequestHandler) -> Reply:
        try:
            raw = request.rfile.read(int(request.headers["Content-Length"]))
            assert request.path.partition("&")[0] == PATHS[self.kind]
            assert request.headers["Content-Type"] == "application/json; charset=utf-8"
            body = json.loads(raw.decode("utf-8"))
            text = _READERS[self.kind](request, raw, body)
        except (AssertionError, LookupError, TypeError, ValueError) as fault:
            self._faults.append(fault)
            return Reply(400)
        self.requests.append((time.monotonic(), body))
        if self.script:
            return self.script.pop(0)
        self.delivered.append(text)
        return ACCEPTED[self.kind]
