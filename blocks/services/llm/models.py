"""Which model a block talks to, and one request to it. Importing this takes seconds."""

import asyncio
import json
from typing import Any

import httpx2
from pydantic_ai import exceptions
from pydantic_ai.direct import model_request
from pydantic_ai.messages import ModelMessage, ModelResponse
from pydantic_ai.models import Model, ModelRequestParameters, infer_model
from pydantic_ai.providers import Provider, infer_provider_class
from pydantic_ai.tools import ToolDefinition

from blocks.context import Settings
from blocks.errors import BlockError
from blocks.services.shared import shared

REPLY_SECONDS = 600
OWN_PROTOCOLS = ("anthropic", "google")
WHERE = "on the Settings page, or in BLOCKWRIGHT_MODEL"


class RequestRefusedError(BlockError):
    """The server did not accept the request as it was written."""


class Models:
    def __init__(self) -> None:
        self.http = httpx2.AsyncClient(timeout=httpx2.Timeout(REPLY_SECONDS, connect=10))
        self.made: dict[tuple[str, str, str], Model] = {}

    async def close(self) -> None:
        await self.http.aclose()


async def model_for(settings: Settings, chosen: str | None = None) -> Model:
    name, url, key = (chosen or settings.model).strip(), settings.model_url, settings.model_key
    if not name:
        raise BlockError("No model is set.", hint=f"Choose one {WHERE}.", retryable=False)
    home = settings.model.partition(":")[0] if ":" in settings.model else ""
    if not url and ":" not in name and home:
        name = f"{home}:{name}"
    elif not url and home and name.partition(":")[0] != home:
        key = ""  # One provider's key is never sent to another.
    models = shared(Models)
    if (name, url, key) not in models.made:
        models.made[name, url, key] = await asyncio.to_thread(_build, name, url, key, models.http)
    return models.made[name, url, key]


def _build(name: str, url: str, key: str, http: httpx2.AsyncClient) -> Model:
    def provider(kind: str) -> Provider[Any]:
        given: dict[str, Any] = {"api_key": key, "base_url": url, "http_client": http}
        if kind == "google":  # Unlike the other makers' libraries, it never tries again unasked.
            from google.genai.types import HttpRetryOptions

            given["retry_options"] = HttpRetryOptions(attempts=3)
        return infer_provider_class(kind)(**{k: value for k, value in given.items() if value})

    kind, _, rest = name.partition(":")
    if url and kind not in OWN_PROTOCOLS:
        from pydantic_ai.models.openai import OpenAIChatModel
        from pydantic_ai.providers.openai_compatible import OpenAICompatibleProvider

        server = OpenAICompatibleProvider(
            "custom", base_url=url, api_key=key or "none", http_client=http
        )
        return OpenAIChatModel(rest if kind in ("openai", "ollama") else name, provider=server)
    try:
        return infer_model(name, provider) if rest else _refuse(name)
    except (exceptions.UserError, ValueError, ImportError, TypeError) as error:
        if "API_KEY" not in str(error):
            return _refuse(name)
        hint = "Set it on the Settings page, or in BLOCKWRIGHT_MODEL_KEY."
        raise BlockError(f'The model "{name}" has no key.', hint=hint, retryable=False) from None


def _refuse(name: str) -> Model:
    raise BlockError(
        f'"{name}" is not a model that can be used.',
        hint="Write it as openai:NAME, anthropic:NAME or google:NAME. For any other server, "
        "such as Ollama, also set the model's address (BLOCKWRIGHT_MODEL_URL).",
        retryable=False,
    )


async def request(
    model: Model, messages: list[ModelMessage], settings: Any, tools: list[ToolDefinition]
) -> ModelResponse:
    parameters = ModelRequestParameters(function_tools=tools)
    if model.system == "openai":  # Unless told, it keeps pages and screenshots for 30 days.
        settings = {"openai_store": False} | (settings or {})
    try:
        return await model_request(
            model, messages, model_settings=settings, model_request_parameters=parameters
        )
    except exceptions.ModelHTTPError as error:
        hints = {
            401: "Check the model's key on the Settings page, or in BLOCKWRIGHT_MODEL_KEY.",
            404: f"Check the model's name and address {WHERE}.",
            429: "Its limit or its credit is used up. Try again later.",
        }
        kind = RequestRefusedError if error.status_code in (400, 422) else BlockError
        raise kind(
            f'The model "{model.model_name}" answered {error.status_code}: {_said(error.body)}',
            hint=hints.get(error.status_code, ""),
        ) from None
    except (exceptions.ModelAPIError, httpx2.HTTPError) as error:
        message = f'The model "{model.model_name}" could not be reached: {error}'
        raise BlockError(message, hint="Check its address, and that it is running.") from None
    except (exceptions.AgentRunError, exceptions.UserError) as error:
        raise BlockError(f"The model's reply could not be used: {str(error)[:300]}") from None


def _said(body: Any) -> str:
    while isinstance(body, dict) and (inner := body.get("error") or body.get("message")):
        body = inner
    return (body if isinstance(body, str) else json.dumps(body, default=str))[:300]
