"""The server's page, in Chromium."""

import json
import shutil
from pathlib import Path

import pytest
import test_sequences
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from servers import eventually, serving
from tables import write
from test_records import write_pictures
from test_text import write_csv

pytestmark = pytest.mark.skipif(not shutil.which("chromedriver"), reason="chromedriver is not installed")


class Page:
    def __init__(self, driver):
        self.driver = driver

    def open(self, server):
        self.driver.get(f"http://127.0.0.1:{server.port}/")
        eventually(lambda: self["main"].is_displayed() or self["login"].is_displayed())

    def __getitem__(self, name):
        return self.driver.find_element(By.ID, name)

    def predict(self, *values):
        for control, value in zip(self["inputs"].find_elements(By.CSS_SELECTOR, "[data-name]"), values, strict=True):
            control.clear()
            control.send_keys(str(value))
        self["predict"].click()
        eventually(lambda: self["answer"].text or self["error"].text)
        return json.loads(self["answer"].text or "null")

    def has_drawing(self):
        return self["drawing"].is_displayed() and self["drawing"].get_property("naturalWidth") > 0


@pytest.fixture(scope="module")
def page():
    options = webdriver.ChromeOptions()
    for flag in ["--headless", "--no-sandbox", "--disable-dev-shm-usage", "--no-proxy-server"]:
        options.add_argument(flag)
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    with webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options) as driver:
        yield Page(driver)


def test_a_record_is_answered_and_drawn(bary, bearings, page):
    bary("train train.csv --space circle --time-limit 0 --calibrate 0.2 -m model")
    with serving(bary.path, "-m", "model") as server:
        page.open(server)
        page["coverage"].send_keys("0.8")
        assert page.predict(-1, 1) == server.predict({"east": -1, "north": 1}, coverage=0.8)[0]
        eventually(page.has_drawing)
        assert page.predict("west", 1) is None
        assert "holds numbers" in page["error"].text
        assert not page.has_drawing()


def test_names_stay_text_and_a_token_is_asked_for(bary, page):
    markup = "<img src=x onerror=document.title=1>"
    write_csv("a.csv", [markup, f"</script>{markup}"], [[markup, markup], ["b", "c"]] * 9)
    bary("train a.csv --header yes --skip-lines none --space classes --learner ridge -m model")
    with serving(bary.path, "-m", "model", environment={"BARY_TOKEN": "secret"}) as server:
        page.open(server)
        assert not page["main"].is_displayed()
        page["token"].send_keys("secret\n")
        eventually(page["main"].is_displayed)
        assert page.predict(markup) == {f"</script>{markup}": markup}
        assert markup in page["inputs"].text
        assert page.driver.title == "bary"
        assert len(page.driver.find_elements(By.TAG_NAME, "img")) == 1


def test_text_and_pictures_can_be_tried(bary, page):
    rows = [[token[::2] for token in row] for row in test_sequences.sentences(30)]
    bary("train", write("a.txt", test_sequences.columns(rows)), "--space sequence -m tagger")
    with serving(bary.path, "-m", "tagger") as server:
        page.open(server)
        assert [one["text"] for one in page.predict("the dog sees a cat")["entities"]] == ["the dog", "sees", "a cat"]
        eventually(page.has_drawing)
    write_pictures("in")
    bary("train in --outputs in --space patches --time-limit 0 -m model")
    with serving(bary.path, "-m", "model") as server:
        page.open(server)
        assert page.predict(Path("in/0.png").resolve())["format"] == "png"
        eventually(page.has_drawing)
