"""A run that passed over items, as its pages tell it."""

from playwright.sync_api import expect

FLOW = """
- block_type: for_loop
  label: each
  title: For each share
  loop_over: [{Tick: "false", Name: Ann, Parts: 2}, {Tick: "false", Name: Bob, Parts: 0}]
  next_loop_on_failure: true
  skip_seen: "{{ current_item.Name }}"
  loop_blocks: [{block_type: evaluate, label: share, value: "$ 10 / current_item['Parts']"}]
- {block_type: set, label: note, persist: true, values: {last_month: March}}
"""


def test_failed_items_are_shown_mended_and_retried_and_can_be_forgotten(server, page):
    workflow = server.publish(FLOW)
    run = server.wait(server.start_run(workflow))
    page.goto(f"{server.url}/runs/?status=partial")
    expect(page.get_by_role("table")).to_contain_text("1 item failed")
    page.goto(run["app_url"])
    expect(page.get_by_label("What is missing or in doubt")).to_contain_text("Bob failed.")

    page.get_by_role("link", name="Retry", exact=True).click()
    page.get_by_role("group", name="Bob").get_by_label("Parts").fill("4")
    page.get_by_role("button", name="Start the retry").click()
    expect(page.locator("#run")).to_have_attribute("data-status", "completed")
    retried_as = server.wait(run["run_id"])["retried_as"]
    assert server.wait(retried_as)["output"]["each_output"]["results"] == [5, 2.5]
    page.goto(run["app_url"])
    expect(page.get_by_text("Retried as run 2")).to_be_visible()
    assert server.api.post(f"/runs/{run['run_id']}/retry").status_code == 422

    page.goto(f"{server.url}/workflows/{workflow}/remembered/")
    expect(page.get_by_text("last_month: March")).to_be_visible()
    page.get_by_role("button", name="Forget Ann").click()
    expect(page.get_by_text("Forgot 1 item.")).to_be_visible()
    assert server.wait(server.start_run(workflow))["output"]["each_output"]["results"] == [5]
