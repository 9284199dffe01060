"""Calibration as people go through it."""

import re

from playwright.sync_api import expect

from calibration.models import AnchorSet
from tests.browser.steps import click, decide, expect_heading
from tests.support.browser import assert_accessible
from tests.support.calibration import (
    HUMAN,
    SETS,
    anchors,
    approved_anchors,
    approved_mapping,
    block,
    new_judge,
    refit,
)

PHONE = {"width": 390, "height": 844}
CASES = {"a_wrong": 5, "b_weak": 35, "c_fine": 65, "d_right": 95}


def type_scores(page, scores, run=1):
    for key, score in zip(CASES, scores, strict=True):
        page.get_by_label(f"{key}, run {run}").fill(str(score))


def test_a_judge_goes_from_typed_anchors_through_drift_to_retirement(new_page, admin):
    new_judge(admin, scoreScale={"min": 0, "max": 10})
    page = new_page(admin.user)
    page.goto("/calibration/sets")
    click(page, "New anchor set")
    page.get_by_label("Name").fill("Refunds")
    click(page, "Add an anchor")
    for index, (key, score) in enumerate(CASES.items()):
        row = page.get_by_role("group", name="Anchor").nth(index)
        row.get_by_label("Key").fill(key)
        row.get_by_label("Input").fill(f"The case {key}")
        row.get_by_label("Human score").fill(str(score))
    assert_accessible(page)
    page.get_by_role("button", name="Create draft").dblclick()
    expect_heading(page, "Refunds v1Draft")
    assert AnchorSet.objects.count() == 1

    decide(page, "Approve")
    click(page, "Fit mapping")
    page.get_by_label("Mapping key").fill("refunds")
    type_scores(page, [1, 3, 5, 7])
    type_scores(page, [1, 3, 5, 7], run=2)
    assert_accessible(page)
    click(page, "Fit mapping")
    expect_heading(page, "refunds v1Draft")
    decide(page, "Approve")
    expect(page.get_by_text("Calibrated", exact=True)).to_be_visible()

    click(page, "Check for drift")
    type_scores(page, [4, 6, 8, 10])
    click(page, "Record check")
    expect_heading(page, "Drift check #1Block")
    assert_accessible(page)
    click(page, "Check again")
    type_scores(page, [1, 3, 5, 7])
    click(page, "Record check")
    expect_heading(page, "Drift check #2Stable")
    click(page, "Resolve block")
    decide(page, "Resolve block", "The provider rolled its change back.")
    expect(page.get_by_text("Calibrated", exact=True)).to_be_visible()

    click(page, "Retire")
    decide(page, "Retire mapping", "This judge is no longer used.")
    expect_heading(page, "refunds v1Retired")


def test_a_reviewer_on_a_phone_in_the_dark_sees_what_changed_and_decides(new_page, admin, member):
    current = approved_mapping(admin)
    changed = anchors(HUMAN | {"a01": 40})
    changed[2]["output"] = "A corrected answer"
    version = member.post(f"{SETS}/{current['calibrationSetId']}/versions", {"anchors": changed})
    page = new_page(admin.user, color_scheme="dark", viewport=PHONE)
    page.goto("/calibration/mappings")
    page.get_by_role("button", name="Menu").click()
    page.get_by_role("link", name="Anchor sets").click()
    click(page, "Support v2")
    expect(page.locator("ins")).to_have_text(["40", "A corrected answer"])
    assert_accessible(page)

    decide(page, "Approve", "Fine")
    expect(page.get_by_text("Say why in at least 10 characters")).to_be_visible()
    expect(page.get_by_label("Rationale")).to_have_value("Fine")
    decide(page, "Approve")
    expect_heading(page, "Support v2Approved")

    page.goto(f"/calibration/mappings/{refit(member, current, version=version)['id']}")
    expect(page.get_by_text("It supersedes quality v1")).to_be_visible()
    assert_accessible(page)
    decide(page, "Approve")
    expect_heading(page, "quality v2Approved")
    click(page, "Compare")
    expect(page.locator(".callout strong")).to_have_text("Calibrated")
    assert_accessible(page)


def test_a_table_keeps_its_state_in_the_url_and_the_back_button_restores_it(new_page, admin):
    page = new_page(admin.user)
    page.goto(f"/calibration/set-versions/{approved_anchors(admin)['id']}")
    keys = page.locator("#anchors-table tbody td:first-child")

    page.keyboard.press("/")
    page.keyboard.insert_text("a5")
    expect(keys).to_have_text([f"a5{digit}" for digit in range(10)])
    expect(page.get_by_role("searchbox")).to_be_focused()
    click(page, "Key")
    expect(keys.first).to_have_text("a59")
    page.get_by_role("searchbox").fill("")
    expect(keys).to_have_count(15)
    click(page, "Next")
    expect(keys.first).to_have_text("a44")

    page.go_back()
    expect(page).to_have_url(re.compile(r"\?anchors-sort=-anchor_key$"))
    expect(keys.first).to_have_text("a59")


def test_an_expired_sign_in_leads_to_the_sign_in_page_and_not_into_the_table(new_page, admin):
    approved_anchors(admin)
    page = new_page(admin.user)
    page.goto("/calibration/sets?all=1")
    page.context.clear_cookies()

    page.get_by_role("searchbox").fill("sup")

    expect(page).to_have_url(re.compile(r"/accounts/login/\?next=/calibration/sets%3Fall%3D1"))


def test_a_refusal_inside_htmx_is_shown_and_the_table_stays(new_page, admin, console_errors):
    approved_anchors(admin)
    page = new_page(admin.user)
    page.goto("/calibration/sets")
    admin.membership.is_active = False
    admin.membership.save()

    page.get_by_role("searchbox").fill("sup")

    expect(page.locator("#toast")).to_contain_text("is not an active member of any organization")
    expect(page.get_by_role("link", name="Support v1")).to_be_visible()
    console_errors.clear()


def test_charts_terms_and_hashes_give_up_their_values(new_page, admin):
    mapping = approved_mapping(admin)
    block(admin, mapping)
    page = new_page(admin.user, permissions=["clipboard-read", "clipboard-write"])
    page.goto(f"/calibration/mappings/{mapping['id']}")
    assert_accessible(page)

    page.get_by_text("Held-out kappa").focus()
    expect(page.locator(".tip")).to_contain_text("Agreement beyond chance")
    page.keyboard.press("Escape")
    expect(page.locator(".tip")).to_be_hidden()

    page.locator("#drift circle").first.hover()
    expect(page.locator(".tip")).to_contain_text("#1, ")

    page.get_by_role("button", name="Copy in full").first.click()
    expect(page.locator("#toast")).to_have_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()") == mapping["mappingHash"]
