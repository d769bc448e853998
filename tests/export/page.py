"""page.py NAME: opens NAME.html in Chromium, and checks it with the function of that name."""
import os
import pathlib
import shutil
import sys

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys

HOSTILE = "</script><!--<img src=x onerror=alert(1)>&amp;\"'$&"
NOISE_GREY = "#e4e3e6"


def start_browser():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in ("headless", "disable-gpu", "disable-quic", "no-first-run", "disable-sync",
                 "disable-background-networking", "disable-component-update",
                 "host-resolver-rules=MAP * ~NOTFOUND", "window-size=1300,1000"):
        options.add_argument("--" + flag)
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    return webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)


class Page:
    def __init__(self, browser):
        self.browser = browser

    def one(self, selector):
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        return self.browser.execute_script(
            "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)", selector)

    def box(self, name):
        boxes = self.browser.find_elements(By.CSS_SELECTOR, ".box")
        return boxes[self.texts(".box").index(name)]

    def percent(self, name):
        return round(100 * self.box(name).rect["width"] / self.one("#boxes").rect["width"])

    def fill(self, name):
        return self.browser.execute_script(
            "return arguments[0].style.getPropertyValue('--fill')", self.box(name))

    def tip(self, box):
        webdriver.ActionChains(self.browser).move_to_element(box).perform()
        return self.one("#tip").text

    def search(self, text):
        self.one("#search").send_keys(Keys.CONTROL, "a")
        self.one("#search").send_keys(Keys.BACKSPACE, text)
        return self.one("#found").text

    def use_style(self, style):
        self.browser.execute_cdp_cmd(
            "Emulation.setEmulatedMedia",
            {"features": [{"name": "prefers-color-scheme", "value": style}]})


def expect(actual, wanted):
    assert actual == wanted, f"{actual!r} should be {wanted!r}"


def expect_in(part, text):
    assert part in text, f"{text!r} should have {part!r}"


def plain(page):
    expect_in("copy accounts for 70.0% of the CPU time", page.one("#findings").text)
    for style, paper in (("dark", "rgba(30, 30, 30, 1)"), ("light", "rgba(255, 255, 255, 1)")):
        page.use_style(style)
        expect(page.one("body").value_of_css_property("background-color"), paper)
        expect(page.percent("parse"), 40)
        expect_in("Total: 400 ms (40.0%), 400 samples\nSelf: 100 ms", page.tip(page.box("draw")))
        page.box("draw").click()
        expect((page.percent("draw"), page.percent("copy")), (100, 75))
        assert "parse" not in page.texts(".box")
        page.one("#reset").click()

    expect(page.search("COP"), "70.0% of the cost")
    expect(page.texts(".box.match"), ["copy", "copy"])
    expect(page.search("draw|copy"), "80.0% of the cost")
    expect(page.search("(["), "No box on this page matches")
    page.search("")

    page.one("#graph").send_keys(Keys.ESCAPE, Keys.RIGHT, Keys.DOWN, Keys.UP, Keys.RIGHT,
                                 Keys.ENTER)
    expect(page.texts(".box.current") + page.texts("#boxes .box:not(.faded)"),
           ["parse", "parse", "copy"])

    page.one("#bottom-up").click()
    expect(page.percent("copy"), 70)
    assert page.box("copy").rect["y"] < page.box("parse").rect["y"]

    expect(page.texts("td.function"), ["copy", "main", "draw", "parse"])
    page.one("th:nth-child(5)").click()
    expect(page.texts("td.function")[:2], ["main", "copy"])
    page.one("tr:nth-child(2) td.function").click()
    expect(page.one("#found").text, "70.0% of the cost")

    page.browser.set_window_size(420, 800)
    expect(page.browser.execute_script(
        "const root = document.documentElement; return root.scrollWidth - root.clientWidth"), 0)


def hostile(page):
    expect(page.browser.title, "</title><script>alert(2)</script> – Flamewatch")
    expect(page.texts(".box"), ["All", HOSTILE, HOSTILE, "\\x1b[2J\\u202e"])
    expect_in(HOSTILE, page.texts("td.function"))
    expect_in(HOSTILE, page.tip(page.box(HOSTILE)))
    page.box(HOSTILE).click()
    expect(page.search("</script>"), "100.0% of the cost")
    expect(page.texts("b, img:not([src^=data])"), [])
    expect(len(page.texts("script")), 3)


def comparison(page):
    expect_in("Overall: −37.1%", page.one("header").text)
    expect(page.fill("same"), NOISE_GREY)
    assert NOISE_GREY not in (page.fill("fresh"), page.fill("gone"))
    expect_in("Largest change: −899 ms ± 58.8 ms in faster", page.one(".legend").text)
    expect_in("faster\n", page.tip(page.one(".box.largest")))
    expect(page.texts("td.less")[0], "−899 ms")
    expect_in("+20.0 ms", page.texts("td.faint"))
    page.box("gone").click()
    expect(page.percent("gone"), 100)

    page.browser.set_window_size(420, 800)
    table = page.one("#functions .scroller").rect
    for cell in page.one("th.function").rect, page.one("td.function").rect:
        assert cell["x"] + cell["width"] <= table["x"] + table["width"], "Names are out of sight"


def pictures(page):
    sources = set()
    for style in ("light", "dark"):
        page.use_style(style)
        page.browser.refresh()
        for view in ("heatmap", "chart"):
            image = page.one(f"#{view} img")
            expect(image.get_property("naturalWidth"), 1200)
            sources.add(image.get_property("currentSrc"))
    expect(len(sources), 4)


def large(page):
    omissions = page.one("#omissions").text
    expect_in("The flame graph lacks", omissions)
    expect_in("The bottom-up graph lacks", omissions)
    expect_in("only the first 1", omissions)
    expect(page.search("main"), "At least 100.0% of the cost")
    page.box("a0").click()
    expect(page.percent("a0"), 100)


def main(name):
    with start_browser() as browser:
        browser.get(pathlib.Path(name + ".html").resolve().as_uri())
        globals()[name](Page(browser))
        # The page's policy would refuse anything from elsewhere, and that would be logged.
        expect(browser.get_log("browser"), [])


main(sys.argv[1])
