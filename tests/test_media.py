"""Every request here goes to a loopback server of the test's own."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest

from kyc.data.media import fetching
from kyc.data.media.fetching import is_public
from kyc.data.media.services import queries_for
from kyc.graph.server import free_port

STORY = "<html><title>In court</title><p>Maria Lopez, 45, was charged with fraud.</p></html>"


class Web(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.pages, self.requests = {}, []

    def handle_error(self, *_):
        """The client hangs up on some replies, as it should."""

    def finds(self, *results, path="/search", **more):
        self.pages[path] = (200, {}, json.dumps({"results": list(results), **more}))

    def result(self, path, text):
        return {"url": self.url + path, "title": "News", "content": text, "publishedDate": "2025-06-04T10:00:00"}

    @property
    def paths(self):
        return [urlsplit(path).path for path, _ in self.requests]


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        self.server.requests.append((self.path, self.headers))
        status, headers, body = self.server.pages.get(urlsplit(self.path).path, (404, {}, ""))
        self.send_response(status)
        for header in headers.items():
            self.send_header(*header)
        self.end_headers()
        while body is None:  # it drips for ever
            self.wfile.write(b" ")
            time.sleep(0.05)
        self.wfile.write(body.encode())


@pytest.fixture
def web(bank, monkeypatch):
    with Web() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("KYC_MEDIA_SERVICE", "searxng")
        monkeypatch.setenv("KYC_MEDIA_URL", server.url)
        yield server
        server.shutdown()


def media(call, bank):
    work = call(bank, "work_up", entity_id="C1")
    factor = next(factor for factor in work.risk.factors if factor.name == "adverse media")
    return factor.points, " ".join(work.not_checked)


def test_nothing_leaves_without_a_service_and_a_yes(web, kyc, monkeypatch):
    asked = kyc("media", "C1")
    assert asked.code == 1 and '"Maria Lopez" fraud OR' in asked.err and "Nothing was sent" in asked.err
    assert "Nothing was sent" in kyc("ask", "/media C1").out
    monkeypatch.delenv("KYC_MEDIA_SERVICE")
    assert "No search service is set" in kyc("media", "C1", "--yes").err
    assert web.requests == []


def test_results_are_kept_with_what_speaks_for_and_against(web, bank, kyc, call):
    web.finds(
        web.result("/hers", "Maria Lopez, 45, was charged with fraud."),
        web.result("/other", "Maria Lopez, 23, was arrested."),
        web.result("/nobody", "Ten tips against fraud."),
    )
    found = {
        one["document"].removeprefix(web.url): one for one in kyc("media", "C1", "--yes", "--json").json["mentions"]
    }
    assert found.keys() == {"/hers", "/other"} and found["/hers"]["speaks_for"] == ["the age of 45 fits"]
    assert not found["/other"]["is_supported"] and "age as 23" in found["/other"]["speaks_against"][0]
    assert web.paths == ["/search", "/search"]  # the results are at a private address
    assert "private address" in call(bank, "search_documents", query="fraud").warnings[0]
    sent = [parse_qs(urlsplit(path).query)["q"][0] for path, _ in web.requests]
    assert kyc("audit", "export").lines[-1]["sent"] == sent == queries_for("Maria Lopez")
    points, unchecked = media(call, bank)
    assert points == 20 and "Adverse media" not in unchecked


def test_a_public_page_is_read_but_not_one_to_which_it_redirects_in_private(web, kyc, call, bank, monkeypatch):
    answers = iter([True, True])  # this server stands for a public one at first, and then for itself
    monkeypatch.setattr(fetching, "is_public", lambda address: next(answers, False))
    web.pages |= {"/story": (200, {}, STORY), "/moved": (302, {"Location": "/inside"}, ""), "/inside": (200, {}, STORY)}
    web.finds(web.result("/story", "An excerpt."), web.result("/moved", "An excerpt."))
    kyc("media", "C1", "--yes")
    (passage,) = call(bank, "search_documents", entity_ids=["C1"]).passages
    assert (passage.title, passage.date, passage.entity_ids) == ("In court", "2025-06-04", ["C1"])
    assert "/moved" in web.paths and "/inside" not in web.paths


def test_brave_gets_its_key_which_the_log_never_does(web, kyc, bank, call, monkeypatch):
    monkeypatch.setenv("KYC_MEDIA_SERVICE", "brave")
    monkeypatch.setenv("KYC_MEDIA_KEY", "a-secret-key")
    story = {
        "url": f"{web.url}/a",
        "title": "Prize",
        "description": "Maria Lopez, 45, won.",
        "page_age": "2025-06-04T10:00",
    }
    web.finds(story, path="/res/v1/news/search", type="news")
    assert "1 result had the name" in kyc("media", "C1", "--yes").out
    assert web.requests[0][1]["X-Subscription-Token"] == "a-secret-key" not in kyc("audit", "export").out
    assert media(call, bank)[0] is None  # that it has no adverse word clears nobody
    kyc("document", "harmless", story["url"], "C1", "a prize")
    assert media(call, bank)[0] == 0
    kyc("import", "--undo", "last")
    assert media(call, bank)[0] is None


def test_a_result_that_could_not_be_read_leaves_the_search_partial(web, kyc, bank, call):
    web.finds(web.result("/a", "Ms Lopez was convicted."))
    assert "Not checked: Adverse media, in part" in kyc("media", "C1", "--yes").out
    assert media(call, bank)[0] is None
    assert any("in part" in reason.text for reason in call(bank, "weigh_alert", entity_id="C1").reasons)


FAILURES = {
    "json to search.formats": (403, {}, ""),
    "status 302": (302, {"Location": "/elsewhere"}, ""),
    "other than search results": (200, {}, "<html>Log in</html>"),
    "didn't answer in 1 s": (200, {}, None),
    "limit of 5 MB": (200, {}, " " * 5_000_001),
    "compressed": (200, {"Content-Encoding": "gzip"}, "x"),
    "1 engine of the service": (200, {}, json.dumps({"results": [], "unresponsive_engines": [["bing", "timeout"]]})),
    "can't be reached": None,
}


@pytest.mark.parametrize("cause", FAILURES)
def test_a_failed_search_is_not_checked(web, bank, kyc, call, monkeypatch, cause):
    monkeypatch.setenv("KYC_MEDIA_SECONDS", "1" if "in 1 s" in cause else "20")
    web.pages["/search"] = FAILURES[cause]
    if not FAILURES[cause]:
        monkeypatch.setenv("KYC_MEDIA_URL", f"http://127.0.0.1:{free_port()}")
    failed = kyc("media", "C1", "--yes")
    assert failed.code == 1 and failed.err.splitlines()[-1].startswith("Not checked") and cause in failed.err
    points, unchecked = media(call, bank)
    assert points is None and "failed" in unchecked and "/elsewhere" not in web.paths


def test_which_addresses_are_public():
    """No connection is made."""
    private = "127.0.0.1 10.1.2.3 192.168.0.1 169.254.0.1 100.64.0.1 0.0.0.0 224.0.0.1 ::1 fe80::1 fd00::1 fec0::1"
    wrapped = "::ffff:10.1.2.3 64:ff9b::10.1.2.3 2002:a01:203:: ::10.1.2.3"
    assert not any(map(is_public, f"{private} {wrapped}".split()))
    assert all(map(is_public, ["93.184.216.34", "2606:2800:220:1::1"]))


def test_a_name_cannot_steer_the_search():
    assert queries_for("!g Dana O'Neill\" site:x")[1] == '"g Dana O\'Neill site x"'
