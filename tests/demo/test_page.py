"""The page in real Chromium, served and static."""

import json
import os
import shutil
from pathlib import Path

import pillow_heif
import pytest
from PIL import Image
from playwright.sync_api import expect

from pocketderm import Verdict
from pocketderm.seal import seal
from pocketderm.vectors import read_index
from pocketderm_demo.static_app import write_app
from pocketderm_export.drawings import draw_skin

expect.set_options(timeout=30_000)


@pytest.fixture(params=["served", "static"])
def url(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="module")
def picture_of(vectors):
    """A test vector's picture, by its verdict or by the label that it matches."""
    index = read_index(vectors)["vectors"]
    return lambda name: next(
        vectors / v["picture"] for v in index if name in (v["verdict"], v["label"])
    )


def press(page, name):
    page.get_by_role("button", name=name).click()


def choose(page, file):
    with page.expect_file_chooser() as chooser:
        press(page, "Choose a photo")
    chooser.value.set_files(file)


def check(page, file, start="None of these apply"):
    press(page, start)
    choose(page, file)
    press(page, "Check this photo")
    expect(page.locator("#finding")).to_be_visible()
    return page.locator("#finding").get_attribute("data-verdict")


def test_all_four_verdicts(visit, url, picture_of, rash):
    page, start = visit(url), "None of these apply"
    words = {
        "match": "most like",
        "uncertain": "likeliest first",
        "unknown": "rules nothing out",
        "retake": "window",
    }
    for verdict in Verdict:
        assert check(page, picture_of(verdict), start) == verdict
        text = page.locator("#result").inner_text()
        for wanted in (
            words[verdict],
            "not a diagnosis",
            rash.description.expects,
            "What to do next",
        ):
            assert wanted in text
        assert page.get_by_role("switch").is_visible() == (verdict in ("match", "uncertain"))
        start = "Check another photo"


def test_shingles_gets_the_72_hour_advice_and_other_rules_nothing_out(visit, served, picture_of):
    page = visit(served)
    check(page, picture_of("zoster"))
    expect(page.locator("#next")).to_contain_text("See a clinician today")
    expect(page.locator("#next")).to_contain_text("72 hours")
    page.get_by_role("switch").check()
    expect(page.locator("#heatmap")).to_be_visible()
    check(page, picture_of("other"), "Check another photo")
    expect(page.locator("#details")).to_contain_text("rules nothing out")
    expect(page.locator("#next")).not_to_contain_text("72 hours")


@pytest.mark.parametrize(
    ("sign", "words"),
    [("It hurts", ["today", "72 hours"]), ("near an eye", ["emergency care now"])],
)
def test_answers_outrank_the_model(visit, served, picture_of, sign, words):
    page = visit(served)
    page.get_by_label(sign).check()
    press(page, "See what to do")
    without_photo = page.locator("#next").inner_text()
    assert all(word in without_photo for word in words)
    start = "Check a photo as well"
    for name in ("acne", "uncertain", "unknown", "retake"):
        check(page, picture_of(name), start)
        assert all(word in page.locator("#next").inner_text() for word in words)
        start = "Check another photo"


def test_a_sideways_photo(visit, url, picture_of, tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    upright = Image.open(picture_of("zoster")).resize((320, 480), Image.Resampling.LANCZOS)
    upright.rotate(90, expand=True).save(
        tmp_path / "sideways.jpg", quality=98, subsampling=0, exif=exif
    )
    page = visit(url)
    check(page, tmp_path / "sideways.jpg")
    assert page.locator("#shown").evaluate("canvas => [canvas.width, canvas.height]") == [320, 480]
    expect(page.locator("#details")).to_contain_text("Shingles")


def test_a_48_megapixel_photo(visit, url, tmp_path, rash):
    draw_skin("ring", (800, 600)).resize((8000, 6000)).save(tmp_path / "large.jpg")
    assert check(visit(url), tmp_path / "large.jpg") == rash.predict(tmp_path / "large.jpg").verdict


def test_only_the_crop_is_checked(visit, url, tmp_path):
    half_black = draw_skin("spots", (1200, 900))
    half_black.paste(0, (0, 0, 600, 900))
    half_black.save(tmp_path / "half.png")
    page = visit(url)
    press(page, "None of these apply")
    choose(page, tmp_path / "half.png")
    page.get_by_label("Zoom").fill("3")
    box = page.locator("#preview").bounding_box()
    page.mouse.move(box["x"] + 2, box["y"] + 50)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"], box["y"] + 50)
    page.mouse.up()
    press(page, "Check this photo")
    expect(page.locator("#details")).to_contain_text("too dark")


@pytest.mark.parametrize("kept", [0, 0.5])
def test_a_broken_file_is_named_as_text(visit, url, drawn_photo, kept):
    data = drawn_photo.read_bytes()
    content = data[: int(len(data) * kept)] or b"<html>"
    page = visit(url)
    press(page, "None of these apply")
    choose(page, {"name": "<img src=x>.jpg", "mimeType": "image/jpeg", "buffer": content})
    expect(page.get_by_role("alert")).to_contain_text("<img src=x>.jpg couldn't be checked")
    expect(page.get_by_role("alert")).to_contain_text("cut short" if kept else "not a photo")


def test_a_heic_that_the_browser_cannot_decode(visit, served, static, tmp_path):
    pillow_heif.from_pillow(draw_skin("ring", (320, 240))).save(tmp_path / "arm.heic")
    on_server, in_page = visit(served), visit(static)
    for page in (on_server, in_page):
        press(page, "None of these apply")
        choose(page, tmp_path / "arm.heic")
    expect(on_server.locator("#finding")).to_be_visible()
    expect(in_page.get_by_role("alert")).to_contain_text("can't read HEIC")


def test_a_dropped_photo(visit, served, picture_of):
    page = visit(served)
    press(page, "None of these apply")
    page.evaluate(
        """bytes => {
          const dataTransfer = new DataTransfer();
          dataTransfer.items.add(new File([new Uint8Array(bytes)], "a.png"));
          dispatchEvent(new DragEvent("drop", { dataTransfer }));
        }""",
        list(picture_of("retake").read_bytes()),
    )
    expect(page.locator("#preview")).to_be_visible()


def test_a_users_own_labels_get_general_advice_as_text(
    visit, start_demo, rash, picture_of, tmp_path
):
    data = rash.path.read_bytes().replace(b'"acne"', b'"NEV1"').replace(b'"Acne"', b'"<hr>"')
    (tmp_path / "own.tflite").write_bytes(seal(data))
    with start_demo("--model", tmp_path / "own.tflite") as url:
        page = visit(url)
        check(page, picture_of("acne"))
    expect(page.locator("#details")).to_have_text("<hr>")
    expect(page.locator("#next")).to_contain_text("Ask a pharmacist or clinician")
    press(page, "Check another photo")
    choose(page, picture_of("acne"))
    press(page, "Check this photo")
    expect(page.get_by_role("alert")).to_contain_text("the demo has stopped")


def test_the_static_app_is_silent_and_then_offline(visit, site, host_folder, picture_of):
    with host_folder(site) as server:
        page = visit(f"{server.url}app/")
        expect(page.locator("#status")).to_contain_text("works offline")
        assert page.context.new_cdp_session(page).send("Page.getAppManifest")["errors"] == []
        server.asked.clear()
        requests = []
        page.context.on("request", lambda request: requests.append(request.url))
        assert check(page, picture_of("match")) == "match"
        assert requests == server.asked == []
    page.context.new_cdp_session(page).send("Network.clearBrowserCache")
    for address in ("app/", "app/index.html?from=home-screen"):
        page.goto(server.url + address)
        assert check(page, picture_of("uncertain")) == "uncertain"


def test_a_new_export_replaces_the_kept_one(visit, rash, web_runtime, host_folder, tmp_path):
    write_app(rash.path, web_runtime, tmp_path / "app")
    (tmp_path / "new").write_bytes(seal(rash.path.read_bytes().replace(b'"rash"', b'"next"')))
    with host_folder(tmp_path) as server:
        page = visit(f"{server.url}app/")
        expect(page.locator("#status")).to_contain_text("works offline")
        write_app(tmp_path / "new", web_runtime, tmp_path / "app")
        page.evaluate(
            """async () => {
              const registration = await navigator.serviceWorker.ready;
              await registration.update();
              const worker = registration.installing;
              await new Promise((done) => {
                worker.onstatechange = () => worker.state === "activated" && done();
              });
            }"""
        )
        page.reload()
        expect(page.locator("#terms")).to_contain_text("next")


def test_the_questions_work_without_a_model(visit, site, host_folder, tmp_path):
    model = shutil.copytree(site / "app", tmp_path / "app") / "model.tflite"
    model.write_bytes(model.read_bytes()[:100_000])
    with host_folder(tmp_path) as server:
        page = visit(f"{server.url}app/")
        expect(page.locator("#status")).to_contain_text("truncated")
        page.get_by_label("It hurts").check()
        press(page, "See what to do")
        expect(page.locator("#next")).to_contain_text("72 hours")


def test_by_keyboard_alone(visit, served, picture_of):
    page = visit(served)

    def tab_to(name):
        for _ in range(20):
            page.keyboard.press("Tab")
            if page.evaluate("document.activeElement.textContent") == name:
                return page.keyboard.press("Enter")
        pytest.fail(f"Tab never reaches {name}")

    expect(page.locator("#signs")).to_be_visible()
    tab_to("None of these apply")
    with page.expect_file_chooser() as chooser:
        tab_to("Choose a photo")
    chooser.value.set_files(picture_of("match"))
    expect(page.locator("#check")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator("#next-title")).to_be_focused()


@pytest.mark.parametrize(("scheme", "text_size"), [("light", 100), ("dark", 100), ("light", 200)])
def test_every_state_is_accessible(visit, served, axe, picture_of, scheme, text_size):
    """With SCREENSHOTS set to a folder, this also saves each state there."""
    page = visit(served, color_scheme=scheme)
    page.evaluate(f"document.documentElement.style.fontSize = '{text_size}%'")

    def inspect(state):
        page.evaluate(axe)
        violations = page.evaluate("async () => (await axe.run()).violations")
        assert [(state, violation["id"]) for violation in violations] == []
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        if folder := os.environ.get("SCREENSHOTS"):
            page.screenshot(path=Path(folder, f"{scheme}-{text_size}-{state}.png"), full_page=True)

    expect(page.locator("#status")).to_contain_text("Ready")
    inspect("signs")
    press(page, "None of these apply")
    inspect("photo")
    choose(page, {"name": "a.jpg", "mimeType": "image/jpeg", "buffer": b"x"})
    expect(page.get_by_role("alert")).to_be_visible()
    inspect("error")
    choose(page, picture_of("uncertain"))
    page.get_by_label("Zoom").fill("1.5")
    inspect("crop")
    start = "Use another photo"
    for name in ("zoster", "other", "uncertain", "unknown", "retake"):
        check(page, picture_of(name), start)
        if name == "zoster":
            page.get_by_role("switch").check()
        inspect(name)
        start = "Check another photo"
    press(page, "Change my answers")
    page.get_by_label("near an eye").check()
    press(page, "See what to do")
    inspect("emergency")
    press(page, "Check a photo as well")
    inspect("reminder")
    page.goto(f"{served}docs")
    expect(page.get_by_role("heading", name="POST /v1/predict")).to_be_visible()
    inspect("docs")


def test_the_advice_never_reassures(rash):
    advice = json.dumps(json.loads((rash.path.parents[2] / "advice.json").read_bytes())).lower()
    for phrase in ("not shingles", "benign", "nothing to worry", "all clear", "harmless", " mg"):
        assert phrase not in advice
