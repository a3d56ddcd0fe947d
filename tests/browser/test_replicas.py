"""Two replicas behind the nginx configuration of the docs."""

import re

from playwright.sync_api import expect

from tests.browser.actions import caption, drag, upload


def test_uploads_work_and_a_link_outlives_a_replica(visit, replicas):
    for number in range(4):
        page = visit(f"{replicas.url}/your-chat")
        upload(page, f"User: I am visitor {number}.\nAssistant: Hello.")
        expect(page.get_by_role("group", name="Each fact's fate")).to_contain_text(f"I am visitor {number}.")
        with page.expect_download() as download:
            page.get_by_role("button", name="The fitted prompt").click()
        assert f"visitor {number}" in download.value.path().read_text()
    page = visit(f"{replicas.url}/sliding-window")
    expect(caption(page)).to_be_visible()
    drag(page, 0.9)
    page.mouse.up()
    expect(page).to_have_url(re.compile("last="))
    seen, link = caption(page).inner_text(), page.url

    replicas.processes[0].kill()
    page.reload()
    for again in (page, visit(link), visit(link), visit(link)):
        expect(caption(again)).to_have_text(seen)
