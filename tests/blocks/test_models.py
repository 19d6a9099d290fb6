import base64

import pytest

from tests.blocks.one import block, failure_of, result_of, stored
from tests.support.model import Call, completion
from tests.support.web import Reply

PNG = b"\x89PNG\r\n\x1a\n" + bytes(20)
TOTAL = {"type": "object", "properties": {"total": {"type": "number"}}, "required": ["total"]}


def test_a_prompt_gives_text_and_counts_its_call_and_tokens(engine, model):
    run = engine.run([block("text_prompt", prompt="Hello {{ 1 + 1 }}")])
    assert run.result == "You said: Hello 2"
    assert run.output["it_output"] == {"llm_response": "You said: Hello 2"}
    assert (run.model_calls, run.row.input_tokens, run.row.output_tokens) == (1, 10, 5)
    assert run.row.blocks.get(label="it").tokens == 15


def test_with_no_model_the_run_does_not_start_and_says_where_to_set_one(engine):
    with pytest.raises(Exception, match=r"Settings page.*BLOCKWRIGHT_MODEL"):
        engine.start([block("text_prompt", prompt="Hello")])


def test_a_reply_that_misfits_the_schema_is_asked_for_again(engine, model):
    model.script = lambda asked: (
        '```json\n{"total": 12.5}\n```' if "not of type" in asked.last else {"total": "twelve"}
    )
    assert result_of(engine, "text_prompt", prompt="Total?", json_schema=TOTAL) == {"total": 12.5}
    assert [asked.schema for asked in model.asked] == [TOTAL, TOTAL]


def test_a_reply_that_never_fits_fails_the_block(engine, model):
    reason = failure_of(engine, "text_prompt", prompt="Total?", json_schema=TOTAL)
    assert "did not fit the schema in 3 tries: it is not JSON" in reason


def test_a_server_that_cannot_force_a_schema_still_gives_json(engine, model):
    model.script = lambda asked: Reply({"error": "no"}, 400) if asked.schema else {"total": 1}
    assert result_of(engine, "text_prompt", prompt="Total?", json_schema=TOTAL) == {"total": 1}
    assert '"required": ["total"]' in model.asked[-1].text


def test_a_schema_is_never_fetched_from_an_address(engine, model, web):
    model.script = lambda asked: {}
    reason = failure_of(engine, "text_prompt", prompt="x", json_schema={"$ref": f"{web.url}/s"})
    assert "not part of it" in reason
    assert web.received == []


def test_messages_and_settings_are_sent_and_a_completion_comes_back(engine, model):
    messages = [
        {"role": "system", "content": "Be brief."},
        {"role": "user", "content": ["One", {"type": "text", "text": "two"}]},
        {"role": "assistant", "content": "Three"},
        {"role": "user", "content": "Four"},
    ]
    settings = {"model": "other", "temperature": 0.2, "response_format": {"type": "json_object"}}
    reply = result_of(
        engine, "text_prompt", messages=messages, settings=settings, reply="completion"
    )
    assert reply["choices"][0]["message"]["content"] == "You said: Four"
    assert reply["usage"]["total_tokens"] == 15
    (asked,) = model.asked
    assert [message["role"] for message in asked.messages] == [m["role"] for m in messages]
    assert asked.messages[1]["content"] == "One\ntwo"
    assert settings.items() <= asked.body.items()


def test_the_blocks_model_beats_the_workflows_which_beats_the_settings(engine, model):
    blocks = [
        block("text_prompt", "a", prompt="x", model="llama3:8b"),
        block("text_prompt", prompt="x"),
    ]
    engine.result(blocks, model="the-workflows")
    result_of(engine, "text_prompt", prompt="x")
    assert [a.body["model"] for a in model.asked] == ["llama3:8b", "the-workflows", "scripted"]


def test_files_are_shown_as_text_and_pictures_as_pictures(engine, model):
    files = [stored("rows.csv", "Nr;Name\n1;Müller".encode("cp1252")), stored("a.png", PNG)]
    result_of(engine, "text_prompt", prompt="Look", files=files)
    assert "1;Müller" in model.asked[0].text
    assert model.asked[0].images == [f"data:image/png;base64,{base64.b64encode(PNG).decode()}"]


def test_a_file_is_structured_by_a_schema(engine, model):
    model.script = lambda asked: {"total": int(asked.last.split("owe ")[1][:2])}
    file = stored("note.txt", "You owe 42 euros.")
    assert result_of(engine, "file_url_parser", file_url=file, json_schema=TOTAL) == {"total": 42}


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (Reply({"error": {"message": "Bad key"}}, 401), "401: Bad key Check the model's key"),
        (completion({"content": "Half a sen"}, "length"), "cut off"),
        (completion({"content": ""}), "empty reply"),
    ],
)
def test_a_models_failure_is_explained(engine, model, reply, words):
    model.script = lambda asked: reply
    assert words in failure_of(engine, "text_prompt", prompt="x")


@pytest.mark.slow
def test_anthropic_and_google_are_spoken_to_in_their_own_protocols(engine, web, monkeypatch):
    web.routes["/v1/messages"] = {
        "id": "m",
        "type": "message",
        "role": "assistant",
        "model": "a",
        "content": [{"type": "text", "text": '{"total": 1}'}],
        "stop_reason": "end_turn",
        "usage": {"input_tokens": 3, "output_tokens": 4},
    }
    content = {"role": "model", "parts": [{"text": '{"total": 2}'}]}
    busy = Reply({"error": {"code": 503, "message": "Overloaded"}}, 503)
    replies = iter([busy, {"candidates": [{"content": content, "finishReason": "STOP"}]}])
    web.routes["/v1beta/models/g:generateContent"] = lambda _: next(replies)
    monkeypatch.setenv("BLOCKWRIGHT_MODEL_URL", web.url)
    monkeypatch.setenv("BLOCKWRIGHT_MODEL_KEY", "the-key")
    asking = {"prompt": "x", "json_schema": TOTAL, "settings": {"max_tokens": 100}}
    assert result_of(engine, "text_prompt", model="anthropic:a", **asking) == {"total": 1}
    assert result_of(engine, "text_prompt", model="google:g", **asking) == {"total": 2}
    first, _, second = web.received
    assert first.headers["Authorization"] == "Bearer the-key"
    assert second.headers["x-goog-api-key"] == "the-key"


def test_a_reply_that_the_providers_filter_cut_short_is_not_passed_on(engine, model):
    model.script = lambda _: completion({"content": "The first half"}, "content_filter")
    assert "stopped the reply (content filter)" in failure_of(engine, "text_prompt", prompt="x")


def test_a_model_of_no_known_provider_says_how_to_name_one(engine):
    assert "openai:NAME" in failure_of(engine, "text_prompt", prompt="x", model="mystery")


def test_all_prompts_of_a_conditional_go_to_the_model_in_one_call(engine, model):
    def decide(asked):
        questions = asked.schema["properties"].items()
        return {
            name: "angry" in q["description"] and "furious" in asked.last for name, q in questions
        }

    model.script = decide
    branches = [
        {"prompt": f"The writer is {mood}", "blocks": [block("evaluate", mood, value=mood)]}
        for mood in ("glad", "angry", "sad")
    ]
    run = engine.run([block("conditional", value="I am furious", branch_conditions=branches)])
    assert (run.result, run.model_calls) == ("angry", 1)


def test_the_model_calls_a_subflow_and_an_mcp_tool(engine, model, mcp_server):
    def script(asked):
        results = [m["content"] for m in asked.messages if m["role"] == "tool"]
        return " and ".join(results) or (Call("double", {"n": 4}), Call("add", {"a": 1, "b": 2}))

    model.script = script
    flow = [block("text_prompt", prompt="Go", tools=["double", {"mcp_url": mcp_server.url}])]
    subflows = {"double": [block("evaluate", "twice", value="$ _.n * 2")]}
    assert engine.result(flow, subflows=subflows) == "8 and 3"
    assert set(model.asked[0].tools) == {"double", "add", "order"}


def test_a_tool_that_pauses_the_run_repeats_no_call(engine, model):
    def script(asked):
        results = [m["content"] for m in asked.messages if m["role"] == "tool"]
        return Call("ask", {}) if len(results) < 2 else "+".join(results)

    model.script = script
    flow = [block("text_prompt", prompt="Go", tools=["ask"])]
    run = engine.run(flow, subflows={"ask": [block("wait_for_input", "question")]})
    assert run.answer(data="one").answer(data="two").result == "one+two"
    assert len(model.asked) == 3


def test_the_model_hears_of_a_wrong_call_and_of_a_tools_error(engine, model, mcp_server):
    calls = (Call("nope", {}), Call("add", {"a": "x"}), Call("order", {"item": "unicorn"}))
    model.script = lambda asked: asked.text if asked.messages[-1]["role"] == "tool" else calls
    heard = result_of(engine, "text_prompt", prompt="Go", tools=[{"mcp_url": mcp_server.url}])
    assert "no such tool" in heard
    assert "'b' is a required property" in heard
    assert "Out of unicorns" in heard


def test_tool_calls_stop_at_their_cap(engine, model, web):
    model.script = lambda asked: Call("ping", {})
    web.routes["/"] = "pong"
    flow = [block("text_prompt", prompt="Go", tools=["ping"], max_tool_calls=3)]
    run = engine.run(flow, subflows={"ping": [block("http_request", "get", url=web.url)]})
    assert "more than 3 tool calls" in run.failure_reason
    assert len(web.received) == 3


def test_a_tool_call_gives_the_servers_result_and_sends_the_key(engine, mcp_server):
    engine.credential("key", secret_value="sesame-1234")
    call = {"mcp_url": mcp_server.url, "headers": {"Authorization": "Bearer {{ secrets.key }}"}}
    assert result_of(engine, "tool_call", tool="add", arguments={"a": 2, "b": 3}, **call) == 5
    assert "Bearer sesame-1234" in mcp_server.keys


def test_a_tool_call_explains_its_failures(engine, mcp_server, web):
    url = mcp_server.url
    assert 'Did you mean "order"' in failure_of(engine, "tool_call", mcp_url=url, tool="ordr")
    unicorn = {"tool": "order", "arguments": {"item": "unicorn"}}
    assert "Out of unicorns" in failure_of(engine, "tool_call", mcp_url=url, **unicorn)
    assert "often ends in /mcp" in failure_of(engine, "tool_call", mcp_url=web.url, tool="add")


def test_an_mcp_server_that_refuses_the_key_is_said_to(engine, web):
    web.routes["/"] = Reply("", 401)
    assert "answered 401. Check the key" in failure_of(
        engine, "tool_call", mcp_url=web.url, tool="a"
    )


def test_a_run_keeps_one_session_with_an_mcp_server(engine, web):
    """Of the protocol's earlier versions, which have sessions."""
    calls = {}

    def serve(sent):
        if sent.method != "POST" or "id" not in sent.json:
            return Reply("", 202 if sent.method == "POST" else 405)
        method, session = sent.json["method"], sent.headers["Mcp-Session-Id"] or f"s{len(calls)}"
        if method in ("initialize", "tools/call"):
            calls[session] = calls.get(session, -1) + 1
        hello = {"capabilities": {"tools": {}}, "serverInfo": {"name": "s", "version": "1"}}
        result = {
            "initialize": hello | {"protocolVersion": "2025-06-18"},
            "tools/list": {"tools": [{"name": "count", "inputSchema": {"type": "object"}}]},
            "tools/call": {"content": [{"type": "text", "text": str(calls.get(session))}]},
        }.get(method)
        said = {"result": result} if result else {"error": {"code": -32601, "message": "No"}}
        headers = {"Mcp-Session-Id": session} if result else {}
        return Reply({"jsonrpc": "2.0", "id": sent.json["id"]} | said, 200, headers)

    web.routes["/"] = serve
    flow = [block("tool_call", label, mcp_url=web.url, tool="count") for label in "abc"]
    assert [engine.result(flow), engine.result(flow)] == ["3", "3"]


def test_a_test_run_calls_only_tools_that_change_nothing(engine, mcp_server):
    flow = [
        block("tool_call", "buy", mcp_url=mcp_server.url, tool="order", arguments={"item": "pen"}),
        block("tool_call", mcp_url=mcp_server.url, tool="add", arguments={"a": 1, "b": 1}),
    ]
    run = engine.run(flow, test=True)
    assert (run.result, len(run.artifacts("captured"))) == (2, 1)
    assert "pen" not in mcp_server.orders


def test_a_tool_with_no_server_waits_for_the_callers_answer(engine):
    run = engine.run([block("tool_call", tool="weather", arguments={"city": "Oslo"})])
    (request,) = run.waiting_for
    assert request["kind"] == "tool"
    assert request["info"]["function"] == {"name": "weather", "arguments": {"city": "Oslo"}}
    assert run.answer(data={"degrees": 4}).result == {"degrees": 4}
