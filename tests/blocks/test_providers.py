"""What each provider's own manual asks of a client, against scripted servers."""

import pytest

from runs.models import RunWait
from tests.blocks.one import block, failure_of, log_of, result_of
from tests.blocks.test_models import TOTAL
from tests.support.engine import eventually
from tests.support.model import completion
from tests.support.web import Reply

pytestmark = pytest.mark.filterwarnings("ignore:Model .* is deprecated")


@pytest.fixture
def provider(web, monkeypatch):
    monkeypatch.setenv("BLOCKWRIGHT_MODEL_URL", web.url)
    monkeypatch.setenv("BLOCKWRIGHT_MODEL_KEY", "the-key")
    return web


def anthropic(*content, stop="end_turn"):
    usage = {"input_tokens": 3, "output_tokens": 4}
    message = {"id": "m", "type": "message", "role": "assistant", "model": "a", "usage": usage}
    return message | {"content": content, "stop_reason": stop}


def gemini(*parts):
    return {"candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}]}


def test_openai_keeps_nothing_and_gets_the_schema_and_the_effort(engine, web, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", web.url)
    monkeypatch.setenv("BLOCKWRIGHT_MODEL", "openai:gpt-5")
    monkeypatch.setenv("BLOCKWRIGHT_MODEL_KEY", "the-key")
    text = {"type": "output_text", "text": '{"total": 1}', "annotations": []}
    message = {"id": "m", "type": "message", "role": "assistant", "status": "completed"}
    web.routes["/responses"] = {
        "id": "r",
        "object": "response",
        "created_at": 1,
        "model": "gpt-5",
        "status": "completed",
        "output": [message | {"content": [text]}],
    }
    asking = {"prompt": "x", "json_schema": TOTAL, "settings": {"reasoning_effort": "low"}}
    assert result_of(engine, "text_prompt", **asking) == {"total": 1}
    (sent,) = (request.json for request in web.received)
    assert (sent["store"], sent["reasoning"]["effort"]) == (False, "low")
    assert sent["text"]["format"]["schema"]["required"] == ["total"]


@pytest.mark.parametrize(("schema", "is_forced"), [(TOTAL, True), ({"type": "object"}, False)])
def test_anthropic_is_given_a_schema_that_names_its_fields(engine, provider, schema, is_forced):
    provider.routes["/v1/messages"] = anthropic({"type": "text", "text": '{"total": 1}'})
    asking = {"model": "anthropic:claude-sonnet-4-5", "settings": {"max_tokens": 100}}
    assert result_of(engine, "text_prompt", prompt="x", json_schema=schema, **asking) == {
        "total": 1
    }
    assert ("format" in provider.received[0].json.get("output_config", {})) == is_forced


def test_thinking_goes_back_with_a_tools_result_after_a_pause(engine, provider):
    thinking = {"type": "thinking", "thinking": "I should ask.", "signature": "signed"}
    call = {"type": "tool_use", "id": "t1", "name": "ask", "input": {}}
    replies = iter(
        [anthropic(thinking, call, stop="tool_use"), anthropic({"type": "text", "text": "Done"})]
    )
    provider.routes["/v1/messages"] = lambda _: next(replies)
    asking = {"model": "anthropic:a", "settings": {"max_tokens": 100}, "tools": ["ask"]}
    flow = [block("text_prompt", prompt="Go", **asking)]
    run = engine.run(flow, subflows={"ask": [block("wait_for_input", "question")]})
    assert run.answer(data="yes").result == "Done"
    assert provider.received[1].json["messages"][1]["content"][0] == thinking


def test_gemini_is_asked_again_after_its_retry_delay(engine, provider):
    delay = {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "0.1s"}
    error = {"code": 429, "message": "Slow down", "status": "RESOURCE_EXHAUSTED"}
    replies = iter([Reply({"error": error | {"details": [delay]}}, 429), gemini({"text": "Hi"})])
    provider.routes["/v1beta/models/g:generateContent"] = lambda _: next(replies)
    run = engine.run([block("text_prompt", prompt="x", model="google:g")])
    assert run.result == "Hi"
    assert "Waiting 0 s" in log_of(run)


@pytest.mark.parametrize("name", ["a", "anthropic:a"])
def test_a_long_wait_for_a_model_frees_the_worker(engine, provider, name):
    limited = Reply({"error": {"message": "Slow down"}}, 429, {"Retry-After": "50"})
    provider.routes |= {"/chat/completions": limited, "/v1/messages": limited}
    run = engine.start([block("text_prompt", prompt="x", model=name, settings={"max_tokens": 9})])
    eventually(lambda: run.status == "paused")
    assert [request["kind"] for request in run.waiting_for] == ["timer"]
    assert len(provider.received) == 1


def test_each_turn_has_its_own_waits_and_no_tool_is_called_again(engine, provider, monkeypatch):
    monkeypatch.setattr("blocks.services.backoff.FIRST_WAIT", 0.1)
    monkeypatch.setattr("runs.engine.waiting.LONGEST_NAP", 0)
    limited = Reply({"error": {"message": "Slow down"}}, 429)
    call = anthropic(
        {"type": "tool_use", "id": "t1", "name": "fetch", "input": {}}, stop="tool_use"
    )
    replies = iter(
        [limited] * 3 + [call] + [limited] * 3 + [anthropic({"type": "text", "text": "Done"})]
    )
    provider.routes |= {"/v1/messages": lambda _: next(replies), "/tool": "ok"}
    asking = {"model": "anthropic:a", "settings": {"max_tokens": 100}, "tools": ["fetch"]}
    tool = [block("http_request", "get", url=f"{provider.url}/tool")]
    run = engine.run([block("text_prompt", prompt="Go", **asking)], subflows={"fetch": tool})
    assert (run.result, len(provider.at("/tool"))) == ("Done", 1)
    timers = RunWait.objects.filter(run_id=run.id, kind="timer")
    assert timers.filter(taken=True).count() == timers.count() == 6


def test_azures_address_may_be_pasted_whole(engine, provider, monkeypatch):
    path = "/openai/deployments/ours/chat/completions"
    monkeypatch.setenv("BLOCKWRIGHT_MODEL_URL", f"{provider.url}{path}?api-version=2024-10-21")
    provider.routes[path] = completion({"content": "Hi"})
    assert result_of(engine, "text_prompt", prompt="x", model="gpt") == "Hi"
    (sent,) = provider.received
    assert (sent.query, sent.headers["api-key"]) == ({"api-version": "2024-10-21"}, "the-key")


@pytest.mark.parametrize(
    ("name", "words", "read", "is_cut"),
    [("ollama:a", 3500, 4096, True), ("a", 9000, 4000, True), ("ollama:a", 3500, 4100, False)],
)
def test_a_prompt_that_the_server_cut_short_fails(engine, model, name, words, read, is_cut):
    reply = completion({"content": "Hi"})
    reply.body["usage"]["prompt_tokens"] = read
    model.script = lambda _: reply
    asking = {"prompt": "word " * words, "model": name}
    if is_cut:
        assert f"read only {read:,} tokens" in failure_of(engine, "text_prompt", **asking)
    else:
        assert result_of(engine, "text_prompt", **asking) == "Hi"
