"""nightly's webhooks, against loopback mocks of each service."""

import itertools
import socket
import ssl
import subprocess

import pytest

from support.lockstep import KERNEL, Kernel
from support.nights import night
from support.tool import PARTIAL, THRESHOLD, TIMEOUT_S
from support.webhooks import BUSY, PATHS, REFUSED, SECRET, SIGNED, TOKEN, Reply, Webhook

ENV = {"no_proxy": "*", "HOOK_SECRET": SECRET}
OPERATOR = '<!channel> <@li> <at user_id="all"> & 矩阵乘'
AS_SHOWN = {
    "json": OPERATOR,
    "slack": OPERATOR,
    "feishu": '＜!channel> ＜＠li> ＜at user_id="all"> & 矩阵乘',
    "dingtalk": '<!channel> <＠li> <at user_id="all"> & 矩阵乘',
    "wecom": '＜!channel> ＜＠li> ＜at user_id="all"> & 矩阵乘',
}


def notify(site, kind, url, **keys):
    secret = {"secret": {"env": "HOOK_SECRET"}} if kind in SIGNED else {}
    site.config["notify"] = [{"kind": kind, "url": url, "backoff_seconds": 0, **secret, **keys}]


def run(site, expect):
    """What it printed, which like all that it wrote must be free of the secrets."""
    said = site.says("nightly", expect=expect, env=ENV)
    written = [path.read_bytes() for path in site.output.rglob("*") if path.is_file()]
    for secret in (TOKEN, SECRET):
        assert not any(secret.encode() in content for content in [said.encode(), *written])
    return said


def capture(site, day, factor=1.0):
    site.capture(day, lambda _rank, _step: [Kernel(OPERATOR, round(factor * KERNEL)), Kernel("Add")])


def regress(site):
    capture(site, 1)
    capture(site, 2, 1.22)  # 2.2 ms on a step of 22


@pytest.mark.parametrize("kind", PATHS)
def test_after_a_refusal_it_is_delivered_once_on_the_next_run(site, kind):
    site.config["url"] = "https://reports.example/nightly"
    regress(site)
    with Webhook(kind, REFUSED[kind]) as hook:
        notify(site, kind, hook.url)
        said = run(site, THRESHOLD)
        assert {"json": "403", "slack": "no_service", "feishu": "19021", "dingtalk": "310000"}.get(
            kind, "93000"
        ) in said
        assert (len(hook.requests), hook.delivered) == (1, [])
        assert (site.output / "train" / night(2)).is_dir()
        for day in (3, 4):
            capture(site, day)
            run(site, 0)
    assert len(hook.requests) == 2
    (text,) = hook.delivered
    assert "+10.0%" in text
    assert AS_SHOWN[kind] in text
    assert f"https://reports.example/nightly/train/{night(2)}/" in text
    if kind == "json":
        (_, first), (_, second) = hook.requests
        assert first["id"] == second["id"]
        assert [alert["kind"] for alert in second["details"]["alerts"]] == ["regression"]


@pytest.mark.parametrize("kind", PATHS)
def test_a_busy_service_is_asked_again_after_ever_longer(site, kind):
    regress(site)
    with Webhook(kind, BUSY[kind], BUSY[kind]) as hook:
        notify(site, kind, hook.url, backoff_seconds=0.1)
        assert "will try again" not in run(site, THRESHOLD)
    waits = [later - earlier for (earlier, _), (later, _) in itertools.pairwise(hook.requests)]
    assert [wait >= least for wait, least in zip(waits, (0.1, 0.2), strict=True)] == [True, True]
    assert len(hook.delivered) == 1


def test_retry_after_is_obeyed_or_left_to_the_next_run(site):
    regress(site)
    with Webhook("slack", Reply(429, "", {"Retry-After": "1"}), Reply(429, "", {"Retry-After": "86400"})) as hook:
        notify(site, "slack", hook.url)
        assert "status 429 (attempt 2)" in run(site, THRESHOLD)
    (first, _), (second, _) = hook.requests
    assert second - first >= 1


def test_a_redirection_is_not_followed(site):
    regress(site)
    with Webhook("json") as elsewhere, Webhook("json", Reply(307, "", {"Location": elsewhere.url})) as hook:
        notify(site, "json", hook.url)
        assert "redirections are not followed" in run(site, THRESHOLD)
    assert (len(hook.requests), elsewhere.requests) == (1, [])


def test_a_silent_receiver_is_given_up_on(site):
    capture(site, 1)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}{PATHS['wecom']}"
        notify(site, "wecom", url, when="always", timeout_seconds=0.1, attempts=2)
        assert "Timeout was reached (attempt 2)" in run(site, PARTIAL)


def test_a_certificate_must_be_trusted(site, tmp_path):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=mock"
    names = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    subprocess.run([*make.split(), *names], check=True, capture_output=True, timeout=TIMEOUT_S)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    regress(site)
    with Webhook("feishu", tls=tls) as hook:
        notify(site, "feishu", hook.url)
        assert "certificate" in run(site, THRESHOLD)
        assert hook.requests == []
        capture(site, 3)
        site.nightly(env={**ENV, "CURL_CA_BUNDLE": str(certificate)})
    assert len(hook.delivered) == 1
