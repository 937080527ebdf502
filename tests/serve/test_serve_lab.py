"""The overview and the API's page, in Chromium."""

import pytest
from participants import Player, api_key, eventually, make_link, post_clip, rows_of
from playwright.sync_api import expect


@pytest.fixture
def page(page, access):
    page.set_viewport_size({"width": 1100, "height": 700})
    page.goto(access.link())
    return page


def confirm(page, button, answer="Yes, do it"):
    page.get_by_role("button", name=button, exact=True).click()
    page.get_by_role("dialog").get_by_role("button", name=answer).click()


def test_an_api_participants_mirroring_is_declared_after_a_question_and_can_be_undone(
    page, lab, study, samples
):
    clip = (samples / "videos" / "P01_FB.mp4").read_bytes()
    code = post_clip(lab, clip, wait=60, mirrored=None).json()

    def side():
        told = lab.get(f"/api/clips/{code['id']}").json()["screen_side"] or ""
        eventually(lambda: [row["side"] for row in rows_of(study / "responses.csv")][:1] == [told])
        return told

    row = page.get_by_role("row", name="P01 HTTP API 1 clip")
    row.get_by_text("mirroring unsettled").click()
    confirm(page, "Mirrored", "Cancel")
    assert side() == ""
    confirm(page, "Mirrored")
    expect(row).to_contain_text("mirrored (declared)")
    assert f"image_{side()}" == code["look"]
    row.get_by_role("button", name="Undo").click()
    expect(row).to_contain_text("mirroring unsettled")
    assert side() == ""


def test_the_key_is_replaced_after_a_question_and_can_be_brought_back(page, lab, access):
    first = api_key(lab)
    page.goto(access.link("/docs"))
    confirm(page, "Replace the key", "Cancel")
    assert api_key(lab) == first
    confirm(page, "Replace the key")
    expect(page.locator("#key")).not_to_have_text(first)
    confirm(page, "Go back to the previous key")
    expect(page.locator("#key")).to_have_text(first)
    assert (
        lab.get("/api/clips/none", headers={"Authorization": f"Bearer {first}"}).status_code == 404
    )


def test_the_live_table_keeps_its_place_and_its_folds_and_shows_pay_so_far(page, lab, samples):
    post_clip(lab, (samples / "videos" / "P01_FB.mp4").read_bytes(), wait=60, mirrored=None)
    links = [make_link(lab, "hide-and-seek", f"S{number}") for number in range(30)]
    page.reload()
    page.get_by_text("mirroring unsettled", exact=True).first.click()
    watched = page.get_by_role("row", name="S2 hide")
    watched.scroll_into_view_if_needed()
    place = watched.bounding_box()
    assert page.locator(".scroll").evaluate("(table) => table.scrollTop") > 0

    n_won = Player(links[2]).play_to("total")["shown"]["n_correct"]
    make_link(lab, "hide-and-seek", "newcomer")
    expect(watched).to_contain_text(f"€{5 + n_won / 100:.2f} so far")
    expect(page.get_by_role("row", name="newcomer")).to_have_count(1)
    assert watched.bounding_box()["y"] == pytest.approx(place["y"], abs=2)
    expect(page.locator("details[open]")).to_have_count(1)


def test_a_name_that_differs_only_in_its_spelling_is_refused(page, lab):
    make_link(lab, "cards")
    form = page.locator("#hide-and-seek")
    for name in ("p001", "P1", "P 001"):
        form.get_by_label("Participant").fill(name)
        form.get_by_role("button").click()
        expect(page.get_by_role("alert")).to_contain_text(f"has P001 already, and {name} is")
    assert post_clip(lab, b"video", participant="p001").status_code == 409
    for name in ("P001", "Q001"):
        form.get_by_label("Participant").fill(name)
        form.get_by_role("button").click()
        expect(page.get_by_text(f"{name}'s link is ready")).to_be_visible()


def test_the_api_page_works_without_any_other_site(page, access):
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(access.link("/docs"))
    form = page.locator("form[data-path='/api/runs']")
    form.get_by_label("experiment").select_option("hide-and-seek")
    form.get_by_role("button").click()
    expect(form.locator("pre")).to_contain_text('"participant": "P001"')
    assert all(url.startswith(access.local_origin) for url in asked)
