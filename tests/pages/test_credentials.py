import json

from playwright.sync_api import expect

MARKER = "Marker-page-51c9"
SEED = "JBSWY3DPEHPK3PXP" * 2


def add(page, name, kind="Password", **fields):
    page.goto("/")
    page.get_by_role("link", name="Credentials").click()
    page.get_by_role("link", name="Add a credential").click()
    page.get_by_role("link", name=kind).click()
    page.get_by_label("Name", exact=True).fill(name)
    for label, text in fields.items():
        page.get_by_label(label.replace("_", "-"), exact=label == "Password").fill(text)
    page.get_by_role("button", name="Save").click()


def signs_in_with(server, web, name):
    """The body that a workflow sends, with this credential's real values in it."""
    web.routes["/"] = "ok"
    send = {"block_type": "http_request", "label": "send", "method": "POST", "url": web.url}
    workflow = server.publish([send | {"body": f"{{{{ secrets.{name} }}}}"}], title=f"Uses {name}")
    assert server.wait(server.start_run(workflow))["status"] == "completed"
    return web.received[-1].body.decode()


def test_a_password_is_stored_used_changed_and_never_shown(page, server, web):
    add(page, "portal", Username="ada", Password=MARKER, Two_factor=SEED, Sites="127.0.0.1")
    assert json.loads(signs_in_with(server, web, "portal"))["password"] == MARKER
    page.reload()
    line = page.get_by_role("row", name="portal")
    expect(line).to_contain_text("Password for ada, with one-time codes")
    expect(line.get_by_role("link", name="Uses portal")).to_be_visible()
    pages = page.content()

    line.get_by_role("link", name="Change").click()
    page.get_by_label("Username").fill("grace")
    pages += page.content()
    page.get_by_label("Remove the stored setup key").check()
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text('Saved "portal"')).to_be_visible()
    sent = json.loads(signs_in_with(server, web, "portal"))
    assert sent == {"name": "portal", "username": "grace", "password": MARKER}
    assert MARKER not in pages
    assert SEED not in pages


def test_a_secret_keeps_its_lines_and_can_be_deleted(page, server, web):
    add(page, "key", "API key or other secret", Secret="line one\nline two")
    assert signs_in_with(server, web, "key") == "line one\nline two"
    page.get_by_role("link", name="Change key").click()
    questions = []
    page.on("dialog", lambda dialog: (questions.append(dialog.message), dialog.accept()))
    page.get_by_role("button", name="Delete").click()
    expect(page.get_by_text('Deleted "key"')).to_be_visible()
    assert questions == ["Delete key? These workflows need it: “Uses key”."]


def test_mistakes_are_named_and_replace_nothing(page):
    add(page, "twice", "API key or other secret", Secret="first")
    add(page, "twice", "API key or other secret", Secret=MARKER)
    expect(page.get_by_role("alert")).to_contain_text("already is a credential")
    assert MARKER not in page.content()
    add(page, "bad", Password=MARKER, Two_factor="123 890", Sites="not a site")
    expect(page.get_by_role("alert")).to_contain_text(["beside the QR code", "is not a site"])
    assert MARKER not in page.content()


def test_a_running_server_follows_a_key_rotation(server, web):
    server.command("credential", "set", "rotated", stdin=json.dumps({"secret_value": MARKER}))
    web.routes["/"] = "ok"
    blocks = [
        {"block_type": "set", "label": "keep", "values": {"a": 1}, "persist": True},
        {"block_type": "wait_for_input", "label": "first"},
        {"block_type": "wait_for_input", "label": "second"},
        {"block_type": "get", "label": "kept", "key": "a", "persist": True},
        {"block_type": "http_request", "label": "send", "url": web.url}
        | {"params": {"all": "{{ typed }} {{ secrets.rotated }} {{ first }} {{ kept }}"}},
    ]
    workflow = server.publish(blocks, parameters=[{"key": "typed", "type": "secret"}])
    run_id = server.start_run(workflow, typed="typed-1234")

    def answer(text):
        request = server.wait(run_id)["waiting_for"][0]["request_id"]
        server.api.post(f"/runs/{run_id}/requests/{request}", json={"data": text})

    answer("yes")
    server.wait(run_id)
    key_file = server.home / "encryption.key"
    old = key_file.read_text().strip()
    assert "with the new key" in server.command("key", "rotate")
    key_file.write_text(key_file.read_text().split()[0])
    assert old not in key_file.read_text()
    assert "with the new key" in server.command(
        "key", "rotate"
    )  # It fails on any unreadable value.
    answer("go")
    assert server.wait(run_id)["status"] == "completed"
    assert web.received[-1].query == {"all": f"typed-1234 {MARKER} yes 1"}
