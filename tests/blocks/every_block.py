"""Each kind of block, given a password: those that succeed with it, and those that fail on it."""

import html
import re
from itertools import count
from urllib.parse import quote, unquote

from tests.blocks.documents import form, pdf, word
from tests.blocks.one import block, stored
from tests.browser.portal import FORM, PDF, click, fill
from tests.browser.scripted import number, reply
from tests.support.model import Call
from tests.support.web import Reply

SECRET = "{{ login.password }}"
BROKEN = "{{ to_number(login.password) }}"
SUBFLOWS = {
    "leaks": [block("code", "leak", code="return login.password", parameters=["login"])],
    "returns": [block("return", "back", value=SECRET)],
    "breaks": [block("return", "broken", value=BROKEN)],
}


def data_blocks(web, mail, mcp_server, dovecot, sshd, s3, azurite):
    echo, refuse, rows = f"{web.url}/echo", f"{web.url}/refuse", [{"a": SECRET}]
    send = {"method": "POST", "params": {"p": SECRET}, "headers": {"X": SECRET}, "body": rows}
    email = {"recipients": "a@example.com", "subject": SECRET, "body": SECRET, "html_body": SECRET}
    smtp = {"host": "127.0.0.1", "port": mail.port, "username": "u", "password": SECRET}
    tool = {"mcp_url": mcp_server.url, "headers": {"Authorization": SECRET}, "tool": "order"}
    upload = {"credential": "login", "files": stored("a.txt", "a"), "path": SECRET}
    mailbox = {"host": "127.0.0.1", "port": dovecot.port}
    leak = "print(login.password)\nawait save_file('a.txt', login.password)\n"
    one_page, a_form = stored("a.pdf", pdf((72, 700, "Hi"))), stored("a.pdf", form(a=""))
    chosen = {"table": "Rows", "where": [{"field": "a", "value": SECRET}]}
    template = stored("a.docx", word("{{ a }}", ["b"]))
    succeeding = [
        ("http_request", send | {"url": echo, "auth": {"credential": "login"}}),
        ("text_prompt", {"prompt": "{{ _ }}", "parameters": ["login"], "tools": ["leaks"]}),
        (
            "text_prompt",
            {"prompt": "Read", "files": stored("has it.txt", "x") | {"filename": SECRET}},
        ),
        ("code", {"code": leak + "return {login.password: login}", "parameters": ["login"]}),
        ("file_url_parser", {"file_url": stored("a.csv", "a\n1"), "password": SECRET}),
        ("filter_list", {"items": rows}),
        ("summarize", {"items": rows, "group_by": "a", "totals": {"n": {"op": "count"}}}),
        ("match_rows", {"items": rows, "against": rows, "on": "a"}),
        ("write_file", {"filename": f"{SECRET}.csv", "content": rows}),
        ("send_email", email),
        ("chat_message", {"webhook_url": f"{echo}/{SECRET}", "text": SECRET}),
        ("tool_call", tool | {"arguments": {"item": SECRET}}),
        ("file_upload", upload | {"s3_bucket": s3.bucket, "endpoint_url": s3.url}),
        ("http_request", {"url": f"{echo}?key={SECRET}"}),
        ("pdf_parser", {"file_url": stored("a.pdf", pdf((72, 700, "Hi"))), "password": SECRET}),
        ("read_invoice", {"file": one_page, "password": SECRET, "use_model": False}),
        ("fill_document", {"file": template, "values": {"a": SECRET}, "filename": SECRET}),
        ("pdf_fill", {"file_url": a_form, "values": {"a": "x"}, "password": SECRET}),
        ("split_pdf", {"file_url": one_page, "pages": "1", "password": SECRET}),
        ("merge_pdf", {"files": one_page, "filename": SECRET}),
        ("save_rows", {"table": "Rows", "rows": rows, "key": "a"}),
        ("find_rows", chosen),
        ("sql_query", {"connection": "db", "query": "SELECT :a AS a", "values": {"a": SECRET}}),
        ("find_missing", {"table": "Rows", "each": "a", "per": "a", "expected": [SECRET]}),
        ("delete_rows", chosen | {"match": "any", "where": [{"field": "a", "op": "empty"}]}),
        ("upload_to_s3", upload),
        ("download_to_s3", {"url": f"{echo}?key={SECRET}"}),
        ("email_inbox", mailbox | {"credential": "mail", "subject": SECRET}),
    ]
    azure = {"storage_type": "azure", "azure_blob_container_name": "c", "endpoint_url": azurite.url}
    sftp = {"storage_type": "sftp", "sftp_host": "127.0.0.1", "sftp_port": sshd.port}
    failing = [
        ("http_request", send | {"url": refuse, "auth": {"credential": "login"}}),
        ("http_request", {"url": SECRET}),
        ("http_request", {"url": f"{web.url}/{SECRET}?key={SECRET}"}),
        (
            "http_request",
            {"url": echo, "auth": {"type": "oauth2", "credential": "login", "token_url": refuse}},
        ),
        ("text_prompt", {"prompt": SECRET, "json_schema": {"const": SECRET}}),
        ("code", {"code": leak + "raise ValueError(login.password)", "parameters": ["login"]}),
        ("file_url_parser", {"file_url": SECRET}),
        ("filter_list", {"items": rows, "sort_by": SECRET}),
        ("summarize", {"items": rows, "totals": {"n": {"field": "a"}}}),
        ("match_rows", {"items": rows, "against": rows, "on": SECRET}),
        ("write_file", {"filename": SECRET, "content": rows}),
        ("send_email", email | {f"custom_smtp_{name}": value for name, value in smtp.items()}),
        ("chat_message", {"webhook_url": f"{refuse}/{SECRET}", "text": "x"}),
        ("email_inbox", mailbox | {"credential": "login"}),
        ("read_invoice", {"file": SECRET}),
        ("fill_document", {"file": template, "values": {SECRET: SECRET}}),
        ("pdf_fill", {"file_url": a_form, "values": {"b": SECRET}}),
        ("split_pdf", {"file_url": one_page, "at_text": SECRET}),
        ("merge_pdf", {"files": SECRET}),
        ("save_rows", {"table": "Rows", "rows": rows, "key": SECRET}),
        ("find_rows", chosen | {"sort_by": SECRET}),
        (
            "sql_query",
            {"connection": "db", "query": "SELECT json_extract('1', :a)", "values": {"a": SECRET}},
        ),
        ("find_missing", {"table": "Rows", "each": SECRET, "per": "a", "expected": [SECRET]}),
        ("delete_rows", chosen | {"where": [{"field": SECRET}]}),
        ("pdf_parser", {"file_url": stored("a.pdf", "%PDF-1.4\n"), "password": SECRET}),
        ("upload_to_s3", upload | {"s3_bucket": SECRET, "endpoint_url": s3.url}),
        ("download_to_s3", {"url": f"{refuse}?key={SECRET}"}),
        ("tool_call", tool | {"mcp_url": f"{refuse}/{SECRET}"}),
        ("file_upload", upload | {"s3_bucket": SECRET, "endpoint_url": s3.url}),
        ("file_upload", upload | azure),
        ("file_upload", upload | sftp),
        (
            "file_upload",
            upload
            | {
                "storage_type": "google_drive",
                "google_credential_id": "login",
                "endpoint_url": web.url,
            },
        ),
    ]
    sheet = {"connection": "cloud", "spreadsheet_url": "orders"}
    succeeding += [
        ("google_sheets_write", sheet | {"values": [[SECRET]]}),
        ("google_sheets_read", sheet),
    ]
    failing += [
        ("google_sheets_write", sheet | {"values": SECRET}),
        ("google_sheets_read", sheet | {"sheet_name": SECRET}),
    ]
    cloud = {"connection": "cloud"}
    succeeding += [
        ("save_files", cloud | {"path": SECRET, "files": stored("a.txt", "a")}),
        ("list_files", cloud | {"pattern": SECRET}),
        ("get_file", cloud | {"path": f"{SECRET}/a.txt"}),
        ("move_file", cloud | {"path": f"{SECRET}/a.txt", "to": f"{SECRET}.txt"}),
    ]
    failing += [
        ("save_files", cloud | {"files": SECRET}),
        ("list_files", cloud | {"path": f"none/{SECRET}"}),
        ("get_file", cloud | {"path": f"none/{SECRET}"}),
        ("move_file", cloud | {"path": f"none/{SECRET}", "to": "a"}),
    ]
    return succeeding, failing


def control_blocks():
    labels = (f"inner_{n}" for n in count())

    def given(text):
        def inner():
            return [block("evaluate", next(labels), value=text)]

        return [
            ("evaluate", {"value": text}),
            ("set", {"values": {"a": text}, "persist": True}),
            ("get", {"key": "b", "default": text}),
            ("log", {"message": text}),
            ("wait_for_input", {"info": text, "fields": [{"key": "typed", "type": "secret"}]}),
            ("human_interaction", {"instructions": text, "data": text, "recipients": ["a@b.cd"]}),
            ("conditional", {"branch_conditions": [{"condition": "True", "blocks": inner()}]}),
            ("for_loop", {"loop_over": [SECRET], "loop_blocks": inner()}),
            ("while_loop", {"condition": "$ current_index < 1", "loop_blocks": inner()}),
            ("parallel", {"branches": [{"blocks": inner()}]}),
            ("workflow_trigger", {"workflow": "Child", "payload": {"given": text}}),
        ]

    succeeding = [
        ("wait", {"wait_sec": 0.01, "transform": SECRET}),
        ("call", {"subflow": "returns"}),
    ]
    failing = [("wait", {"until": SECRET}), ("call", {"subflow": "breaks"})]
    failing += [("error", {"message": SECRET}), ("terminate", {"reason": SECRET})]
    return given(SECRET) + succeeding, given(BROKEN) + failing


def browser_blocks(web):
    """The site repeats the password wherever a site can."""

    def repeating(request):
        word = request.query.get("b") or request.form.get("b") or request.headers["Cookie"][2:]
        word = unquote(word)
        shown, link = html.escape(word), quote(word, safe="*")
        page = f"""<title>{shown}</title><h1>Shown here <b>{shown}</b></h1><a href=/out>Log out</a>
          <table><tr><th>Word<tr><td><a href="/home?b={link}">{shown}</a></table>
          <form action=/home onsubmit="alert(b.value)">Again <input name=b><button>Send</button></form>
          <p>Amount <input type=number><a href="/file?b={link}">File</a>"""
        return Reply(page, headers={"Set-Cookie": f"w={link}"})

    def named_by_it(request):
        name = f"attachment; filename*=UTF-8''{quote(request.query['b'], safe='')}.pdf"
        return Reply(PDF, headers={"Content-Disposition": name})

    web.routes["/in"] = FORM.replace("/login", "/home")
    web.routes["/no"] = FORM.replace("/login", "/wrong")
    web.routes["/wrong"] = lambda sent: (
        f"<p class=error>{html.escape(sent.form['b'])} is wrong{FORM}"
    )
    web.routes |= {"/home": repeating, "/file": named_by_it}
    goal = {"navigation_goal": f"Send {SECRET}", "parameters": ["login"]}
    hopeless = {"navigation_goal": f"Give up on {SECRET}"}
    succeeding = [
        ("login", {"url": f"{web.url}/in", "credential": "login"}),
        ("print_page", {"custom_filename": SECRET}),
        ("action", {"actions": [fill("Again", SECRET), click("Send")]}),
        ("extraction", {"table": True, "links": True}),
        ("file_download", {"actions": [click("File")]}),
        ("navigation", goal),
        ("task", {"data_extraction_goal": "All of it"}),
        ("task_v2", {"prompt": f"Read {SECRET}"}),
        ("validation", {"expect": "Shown here", "complete_criterion": f"It shows {SECRET}"}),
        ("goto_url", {"url": f"{web.url}/home"}),
        ("take_over", {"instructions": f"Type {SECRET}"}),
    ]
    failing = [
        ("action", {"actions": [fill("Amount", SECRET)]}),
        ("print_page", {"actions": [click("Shown there")]}),
        ("extraction", {"fields": {"a": {"label": "Word", "row": "Nothing"}}}),
        ("file_download", {"url": f"{web.url}/home", "download_timeout": 0.1}),
        ("navigation", hopeless),
        ("task", hopeless),
        ("task_v2", {"prompt": "Give up"}),
        ("validation", {"expect": "Nothing", "error_text": {"css": "h1"}}),
        ("goto_url", {"url": f"{web.url}/missing?b={SECRET}"}),
        ("take_over", {"instructions": f"Give up on {SECRET}"}),
        ("login", {"url": f"{web.url}/no", "credential": "same"}),
    ]
    return succeeding, failing


def telling_model(asked):
    """It repeats all that it is shown."""
    told, gives_up = {"reason": asked.last}, "Give up" in asked.last
    if asked.tools and len(asked.messages) == 1:
        return Call("leaks", {})
    if asked.last.startswith("JOB"):
        return told | {"next": "terminate" if gives_up else "complete"}
    if asked.last.startswith("GOAL"):
        if gives_up or "SO FAR" in asked.last:
            return reply("terminate" if gives_up else "complete", **told)
        word = re.search(r"placeholder_\w+", asked.last)[0]
        typing = {"do": "fill", "element": number(asked, "Again"), "value": word}
        return reply("continue", typing, **told)
    return told | {"passes": True, "result": asked.last} if "\nPAGE\n" in asked.last else asked.text
