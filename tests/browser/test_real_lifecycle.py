"""Three hundred public anchors through the whole lifecycle, on the pages."""

import csv
import io

from playwright.sync_api import expect

from tests.browser.steps import click, csv_file, decide, drop, expect_heading
from tests.support import conala
from tests.support.calibration import new_judge
from tests.support.runs import new_evaluation
from tests.support.uploads import table


def ratings_file(anchors):
    writer = csv.writer(text := io.StringIO())
    writer.writerow(["id", "input", "output", "rater", "score"])
    for each in anchors:
        case = [each["anchorKey"], each["input"], each["output"]]
        writer.writerows([*case, rating["rater"], rating["score"]] for rating in each["ratings"])
    return csv_file("conala.csv", text.getvalue())


def upload_scores(page, anchors, judge):
    rows = [(each["anchorKey"], each.get("score", "")) for each in conala.observations(anchors, judge)]
    page.get_by_role("link", name="Upload its scores").click()
    drop(page, csv_file(f"{judge}.csv", table("id,score", rows)))


def check_for_drift(page, mapping_url, anchors, judge):
    page.goto(mapping_url)
    click(page, "Check for drift")
    upload_scores(page, anchors, judge)
    click(page, "Record check")


def evaluate_gate(page, mapping_url, run):
    page.goto(run["url"])
    click(page, "Evaluate a gate")
    for side in ("candidate", "baseline"):
        page.locator(f"[name={side}MappingVersionId]").select_option(mapping_url.rpartition("/")[2])
    click(page, "Evaluate")


def test_a_judge_is_calibrated_drifts_blocks_a_release_and_is_overridden(new_page, admin):
    anchors = conala.anchors(300)
    new_judge(admin, name="gpt35-direct", scoreScale={"min": 0, "max": 4})
    run = admin.post(f"/api/evaluations/{new_evaluation(admin)['id']}/runs", {})
    page = new_page(admin.user)

    page.goto("/calibration/sets/upload")
    drop(page, ratings_file(anchors))
    click(page, "0-100")
    expect(page.get_by_text("The file can be stored")).to_be_visible()
    click(page, "Create draft")
    expect(page.locator(".lede")).to_contain_text("300 anchors")
    decide(page, "Approve")

    click(page, "Fit mapping")
    upload_scores(page, anchors, "gpt35-direct")
    page.get_by_label("Mapping key").fill("usefulness")
    click(page, "Fit mapping")
    expect_heading(page, "usefulness v1Draft")
    decide(page, "Approve")
    expect_heading(page, "usefulness v1Approved")
    mapping_url = page.url

    click(page, "Fit again")
    upload_scores(page, anchors, "gpt35-direct")
    expect(page.get_by_label("Mapping key")).to_have_value("usefulness")
    page.get_by_label("Method").select_option("percentile")
    click(page, "Fit mapping")
    click(page, "Compare")
    expect_heading(page, "Compare usefulness v2 with usefulness v1")
    expect(page.get_by_role("row", name="Method")).to_contain_text("percentile", ignore_case=True)

    check_for_drift(page, mapping_url, anchors, "gpt35-direct")
    expect_heading(page, "Drift check #1Stable")
    evaluate_gate(page, mapping_url, run)
    expect_heading(page, "Pass$")

    check_for_drift(page, mapping_url, anchors, "gpt35-cot")
    expect_heading(page, "Drift check #2Block")
    evaluate_gate(page, mapping_url, run)
    expect_heading(page, "Block$")
    decide(page, "Override", "People compared both releases' answers.")
    expect_heading(page, "Override$")
    expect(page.get_by_role("main")).to_contain_text("People compared both releases' answers.")
