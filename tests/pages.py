"""Opening a report in headless Chromium, offline."""

import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
_FAULTS = """() => {
    const all = selector => [...document.querySelectorAll(selector)];
    const faults = (kind, items) => items.map(item => `${kind}: ${item.outerHTML.slice(0, 120)}`);
    const prose = document.body.cloneNode(true);
    prose.querySelectorAll("math, pre, .literal").forEach(node => node.remove());
    const leftovers = prose.textContent.match(
        /\\\\[a-z]+|:math:|``|\\*\\*|\\{\\{|\\bnan\\b|\\bNone\\b/g);
    return [
        ...faults("image", all("img").filter(image => !image.naturalWidth || !image.alt)),
        ...faults("link", all("a[href]").filter(link => {
            const target = link.getAttribute("href");
            return !target.startsWith("#") || !document.getElementById(target.slice(1));
        })),
        ...faults("formula", all("math").filter(formula =>
            !formula.getBoundingClientRect().width || formula.textContent.includes("\\\\"))),
        ...faults("markup", all("merror, .problematic, .system-message, script")),
        ...(leftovers || []).map(text => `leftover: ${text}`),
        ...(document.documentElement.scrollWidth > innerWidth ? ["wider than the window"] : []),
    ];
}"""


@contextmanager
def opened(path, width=1200):
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("needs Chromium on the PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=_FLAGS)
        page = browser.new_page(viewport={"width": width, "height": 900}, offline=True)
        page.set_content(path.read_text("utf-8"))  # with no address, it can reach no other file
        yield page
        browser.close()


def faults(page):
    return page.evaluate(_FAULTS)
