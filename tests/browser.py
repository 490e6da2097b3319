"""Pages in real Chromium: what they request, where their parts end up, and how they print."""

import html
import json
import os
import re
import subprocess

import pypdfium2

FLAGS = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update"
FLAGS += " disable-sync enable-logging=stderr virtual-time-budget=20000 no-pdf-header-footer"
# A report allows no script, so a copy without its policy is measured, in a frame of the width to try.
MEASURE = """<script>addEventListener('load', () => {
  const place = e => { const r = e.getBoundingClientRect(); return [r.left, r.top, r.right, r.bottom] };
  const parts = (svg, selector) => [...svg.querySelectorAll(selector)].map(g => ({
    text: [...g.querySelectorAll('text')].map(t => t.textContent).join(' '), start: 'start' in g.dataset,
    box: place(g.querySelector('rect')), lines: [...g.querySelectorAll('text')].map(place) }));
  parent.postMessage({
    width: document.documentElement.scrollWidth,
    terms: Object.fromEntries([...document.querySelectorAll('.summary dt')].map(e => [e.textContent, place(e)])),
    pictures: [...document.querySelectorAll('.picture svg')].map(svg => ({
      letters: 12 * svg.getScreenCTM().a, boxes: parts(svg, '.box'), captions: parts(svg, '.caption'),
      arrows: svg.querySelectorAll('.arrow').length })),
  }, '*');
})</script>"""
FRAME = """<iframe src="measured.html" style="border: 0; width: {width}px; height: 800px"></iframe><pre></pre>
<script>addEventListener('message', e => document.querySelector('pre').textContent = JSON.stringify(e.data))</script>"""


def chromium(page, folder, *more):
    flags = [f"--{flag}" for flag in FLAGS.split()]
    if os.geteuid() == 0:
        flags.append("--no-sandbox")
    flags += ["--host-resolver-rules=MAP * ~NOTFOUND", f"--user-data-dir={folder / 'profile'}", *more]
    return subprocess.run(["chromium", *flags, page.as_uri()], capture_output=True, text=True, timeout=120, check=True)


def opened(page, folder):
    """The drawn page, its console messages, and the requests that it began."""
    done = chromium(page, folder, "--dump-dom", f"--log-net-log={folder / 'net.json'}")
    events = (event.get("params", {}) for event in json.loads((folder / "net.json").read_text())["events"])
    urls = [
        event["url"] for event in events if event.get("initiator") not in (None, "not an origin") and "url" in event
    ]
    console = [line for line in done.stderr.splitlines() if ":CONSOLE" in line]
    return done.stdout, console, [url for url in urls if "google" not in url]


def measured(page, folder, width):
    text = re.sub('<meta http-equiv="Content-Security-Policy"[^>]*>', "", page.read_text(encoding="utf-8"))
    (folder / "measured.html").write_text(text + MEASURE, encoding="utf-8")
    (folder / "frame.html").write_text(FRAME.format(width=width))
    dumped = chromium(folder / "frame.html", folder, "--dump-dom", "--hide-scrollbars").stdout
    return json.loads(html.unescape(re.search("<pre>(.*)</pre>", dumped, re.S)[1]))


def printed(page, folder, paper):
    text = page.read_text(encoding="utf-8") + f"<style>@page {{ size: {paper} }}</style>"
    (folder / "printed.html").write_text(text, encoding="utf-8")
    chromium(folder / "printed.html", folder, f"--print-to-pdf={folder / 'printed.pdf'}")
    return pypdfium2.PdfDocument((folder / "printed.pdf").read_bytes())
