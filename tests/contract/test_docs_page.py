from playwright.sync_api import expect


def test_the_docs_page_calls_the_api_and_loads_nothing_from_outside(new_page, live_server, viewer):
    page, loaded = new_page(), []
    page.on("request", lambda request: loaded.append(request.url))

    assert "default-src 'self'" in page.goto("/api/docs").headers["content-security-policy"]
    page.get_by_role("button", name="Authorize", exact=True).click()
    page.locator("#auth-bearer-value").fill(viewer.key)
    page.get_by_role("button", name="Apply credentials").click()
    page.get_by_role("button", name="Close", exact=True).last.click()
    page.locator('[data-path="/api/calibration/workspace"]').click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()

    expect(page.locator(".live-responses-table")).to_contain_text("gateDecisions")
    assert [url for url in loaded if not url.startswith((live_server.url, "data:"))] == []
