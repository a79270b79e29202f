"""The sweep's page in Chromium, which must be on the PATH with its driver."""

import os
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from nwplot.cli import run

TITLE = "</title><script>document.title = 'run'</script><b>$best & 気温</b>"
FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--window-size=1200,1000",
]


@pytest.fixture(scope="module")
def browser():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0  # for whom its sandbox cannot start
    for flag in FLAGS + (["--no-sandbox"] if is_root else []):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    driver = shutil.which("chromedriver")
    assert driver, "install chromedriver"  # or selenium would try to download it
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as chromium:
        yield chromium


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    path = tmp_path_factory.mktemp("sweep") / "page.html"
    assert run(["fig", "--sweep", "0.01", "0.3", "--title", TITLE, "-o", str(path)]) == 0
    return path


@pytest.fixture
def page(browser, file):
    browser.get(file.as_uri())
    yield browser
    assert browser.get_log("browser") == []  # where errors and blocked requests would show


def shown(page):
    """The number of the one picture that shows, after checking that the rest agrees with it."""
    [[number, caption, width]] = page.execute_script(
        """return [...document.querySelectorAll("#frames img")].flatMap(
            (img, number) => img.offsetHeight ? [[number, img.alt, img.naturalWidth]] : [])"""
    )
    assert width > 500
    assert page.find_element(By.TAG_NAME, "output").text == caption
    assert page.find_element(By.TAG_NAME, "input").get_property("value") == str(number)
    return number


def test_it_opens_on_the_least_error_and_loads_nothing(page):
    captions = [
        img.get_attribute("alt") for img in page.find_elements(By.CSS_SELECTOR, "#frames img")
    ]
    errors = [float(caption.split()[-1]) for caption in captions]
    assert errors[shown(page)] == min(errors) < min(errors[0], errors[-1])
    assert page.execute_script("return performance.getEntriesByType('resource')") == []


def test_the_title_stays_text(page):
    assert page.title == TITLE
    assert len(page.find_elements(By.CSS_SELECTOR, "script, b")) == 1


def test_the_keyboard_moves_sigma(page):
    best, cursor = shown(page), page.find_element(By.ID, "cursor")
    places = []
    for key, number in [(Keys.HOME, 0), (Keys.RIGHT, 1), (Keys.END, 30), (Keys.LEFT, 29)]:
        ActionChains(page).send_keys(key).perform()
        assert shown(page) == number
        places.append(cursor.rect["x"])
    assert places[0] < places[1] < places[3] < places[2]
    ActionChains(page).send_keys(Keys.TAB, Keys.TAB, Keys.ENTER).perform()
    assert shown(page) == best


@pytest.mark.parametrize("selector", ["input", "#chart"])
def test_dragging_moves_sigma(page, selector):
    target = page.find_element(By.CSS_SELECTOR, selector)
    reach = int(target.rect["width"] / 2) - 2
    for offset, number in [(-reach, 0), (reach, 30)]:
        ActionChains(page).drag_and_drop_by_offset(target, offset, 0).perform()
        assert shown(page) == number


def test_it_plays_until_the_user_takes_over(page):
    button, slider = page.find_element(By.ID, "play"), page.find_element(By.TAG_NAME, "input")
    start = slider.get_property("value")
    button.click()
    WebDriverWait(page, 30).until(lambda _: slider.get_property("value") != start)
    assert button.text == "Pause"
    slider.send_keys(Keys.HOME, Keys.RIGHT)
    assert button.text == "Play"
