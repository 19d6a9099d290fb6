from playwright.sync_api import expect

MARKUP = "<img src=x onerror=alert(1)>"


def test_the_run_form_is_made_from_the_parameters_and_statuses_arrive_live(page, server):
    workflow = server.publish(
        f"""
        title: "{MARKUP}"
        parameters:
          - {{key: month, type: date, title: Which month}}
          - {{key: size, type: integer, choices: [1, 2], default: 2}}
          - {{key: urgent, type: boolean, default: true}}
          - {{key: options, type: json}}
          - {{key: sheet, type: file}}
          - {{key: inner, default: x, hidden: true}}
        blocks:
          - {{block_type: file_url_parser, label: rows, file_url: "{{{{ sheet }}}}"}}
          - {{block_type: wait_for_input, label: ask, info: How many, fields: [{{key: count, type: integer}}]}}
          - {{block_type: evaluate, label: all, value: "{{{{ month }}}} {{{{ [size, urgent, options, _.count] }}}}"}}
        """
    )
    page.goto(f"/workflows/{workflow}/run/")
    expect(page.get_by_label("Inner")).to_have_count(0)
    page.get_by_label("Which month").fill("2026-01-31")
    page.get_by_label("Urgent").uncheck()
    page.get_by_label("Options").fill("{broken")
    sheet = {
        "name": "rows.csv",
        "mimeType": "text/csv",
        "buffer": f"Name,Sum\n{MARKUP},=1+1\n".encode(),
    }
    page.get_by_label("Sheet").set_input_files(sheet)
    page.get_by_role("button", name="Start run").click()
    expect(page.get_by_role("alert")).to_contain_text("not valid JSON")
    page.get_by_label("Options").fill("[1]")
    page.get_by_label("Sheet").set_input_files(sheet)
    page.get_by_role("button", name="Start run").click()
    expect(page.locator("[data-label=ask]")).to_have_attribute("data-status", "paused")
    expect(page.get_by_role("heading", level=1)).to_contain_text(MARKUP)

    with page.context.new_page() as other:
        other.goto("/inbox/")
        other.get_by_role("link", name="Answer", exact=True).click()
        other.get_by_label("Count").fill("7")
        other.get_by_role("button", name="Send answer").click()
        expect(other.get_by_text("by admin@example.com")).to_be_visible()
    expect(page.get_by_role("tabpanel")).to_contain_text("2026-01-31 [2, false, [1], 7]")
    page.locator("[data-label=rows]").click()
    expect(page.get_by_role("cell", name=MARKUP)).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download CSV").click()
    assert download.value.path().read_text("utf-8-sig").splitlines() == [
        "Name,Sum",
        f"{MARKUP},'=1+1",
    ]


def test_a_long_loop_opens_at_its_failed_item_and_the_retry_says_what_runs_again(page, server, web):
    workflow = server.publish(f"""
        - block_type: for_loop
          label: each
          loop_over: "$ [f'INV-{{n}}' for n in range(100)]"
          next_loop_on_failure: true
          loop_blocks:
            - block_type: conditional
              label: route
              branch_conditions:
                - condition: equals:INV-77
                  blocks: [{{block_type: http_request, label: fetch, url: "{web.url}/flaky"}}]
        - {{block_type: log, label: note, message: done}}
    """)
    page.goto(server.wait(server.start_run(workflow))["app_url"])
    expect(page.locator("[data-label=each]")).to_contain_text("100 of 100 · 1 failed")
    expect(page.locator(".item--failed [data-label=fetch]")).to_have_attribute(
        "aria-current", "true"
    )
    page.get_by_role("link", name="Earlier items").click()
    expect(page.get_by_role("link", name="INV-40")).to_be_visible()
    web.routes["/flaky"] = {}
    page.get_by_role("link", name="Retry").click()
    expect(page.get_by_role("list", name="What the retry does")).to_contain_text(
        "Keeps 99 finished; runs 1 (INV-77)"
    )
    page.get_by_role("button", name="Start the retry").click()
    expect(page.locator("#run")).to_have_attribute("data-status", "completed")
    expect(page.locator(".item--failed")).to_have_count(0)


def test_approve_from_the_list_and_cancel_from_the_run_page(page, server):
    workflow = server.publish("""
        - {block_type: human_interaction, label: ask, instructions: "Pay £7,250?", data: {sum: 7250}}
        - {block_type: wait, label: rest, duration: {days: 2}}
    """, title="Payments")  # fmt: skip
    run = server.wait(server.start_run(workflow))
    for address in ("/runs/", "/"):
        page.goto(address)
        expect(page.get_by_role("row", name="Payments")).to_contain_text("Needs you")
    page.get_by_role("listitem").filter(has_text="Pay £7,250?").get_by_role(
        "button", name="Approve"
    ).click()
    page.goto(run["app_url"])
    expect(page.get_by_text("It goes on by itself")).to_be_visible()
    page.get_by_role("button", name="Cancel run").click()
    expect(page.locator("#run")).to_have_attribute("data-status", "canceled")
    assert server.wait(run["run_id"])["output"]["ask_output"]["data"] == {"sum": 7250}


def test_deleting_a_workflow_deletes_its_files(page, server):
    workflow = server.publish(
        "- {block_type: evaluate, label: large, value: $ 'x' * 100000}", title="Short-lived"
    )
    folder = server.home / "files" / "runs" / server.wait(server.start_run(workflow))["run_id"]
    assert any(folder.iterdir())
    page.goto("/")
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_label("More actions for Short-lived").click()
    page.get_by_role("button", name="Delete").click()
    expect(page.get_by_text('Deleted "Short-lived"')).to_be_visible()
    assert not folder.exists()


def test_a_browser_blocks_steps_are_listed_with_their_proofs_in_plain_words(page, server, web):
    web.routes["/"] = "<form method=post action=/ok><label>Name <input name=n></label><button>Save"
    web.routes["/ok"] = "<p>Thank you"
    actions = [
        {"do": "fill", "target": "Name", "value": "Ada"},
        {"do": "click", "target": "Save", "expect": "Thank you"},
    ]
    block = {"block_type": "navigation", "label": "enter_it", "url": web.url, "actions": actions}
    page.goto(server.wait(server.start_run(server.publish([block])))["app_url"])
    detail = page.get_by_role("region", name="Selected block")
    expect(detail.get_by_role("heading", level=2)).to_have_text("Fill in a form")
    expect(detail.get_by_role("table", name="Steps").get_by_role("cell")).to_contain_text(
        ['Type into "Name"', "The field showed it", 'Click "Save"', 'the page showed "Thank you"']
    )
    expect(detail).not_to_contain_text("task_id")
