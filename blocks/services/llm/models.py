"""Which model a block talks to, and one request to it. Importing this takes seconds."""

import asyncio
import json
import re
from typing import Any

import httpx2
from pydantic_ai import exceptions
from pydantic_ai.direct import model_request
from pydantic_ai.messages import ModelMessage, ModelResponse
from pydantic_ai.models import Model, ModelRequestParameters, infer_model
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.providers import Provider, infer_provider_class
from pydantic_ai.tools import ToolDefinition

from blocks.context import Settings
from blocks.errors import BlockError
from blocks.network import Network
from blocks.services.http.pool import CheckedTransport
from blocks.services.llm.errors import RequestRefusedError
from blocks.services.shared import shared
from blocks.services.tls import tls_context

REPLY_SECONDS = 600
OWN_PROTOCOLS = ("anthropic", "google")
ANY_ADDRESS = "0.0.0.0/0, [::]/0"  # An admin chose the server.
OLLAMA_PORT = 11434
WHERE = "on the Settings page, or in BLOCKWRIGHT_MODEL"


class RateLimitedError(BlockError):
    seconds: float | None = None  # How long the provider asks to wait.


class Models:
    def __init__(self) -> None:
        self.clients: dict[Network, httpx2.AsyncClient] = {}
        self.made: dict[tuple[str, str, str, Network], Model] = {}

    def client_for(self, network: Network) -> httpx2.AsyncClient:
        if network not in self.clients:
            way: dict[str, Any] = (
                {"transport": CheckedTransport(network)}
                if network.proxy
                else {"verify": tls_context()}
            )
            self.clients[network] = httpx2.AsyncClient(
                timeout=httpx2.Timeout(REPLY_SECONDS, connect=10),
                event_hooks={"response": [_leave_limits_to_us]},
                **way,
            )
        return self.clients[network]

    async def close(self) -> None:
        await asyncio.gather(*(client.aclose() for client in self.clients.values()))


async def _leave_limits_to_us(response: httpx2.Response) -> None:
    """OpenAI's and Anthropic's libraries would wait on the worker. Both obey this header."""
    if response.status_code == 429:
        response.headers["x-should-retry"] = "false"


async def model_for(settings: Settings, chosen: str | None = None) -> Model:
    name, url, key = (chosen or settings.model).strip(), settings.model_url, settings.model_key
    if not name:
        raise BlockError("No model is set.", hint=f"Choose one {WHERE}.", retryable=False)
    home = settings.model.partition(":")[0] if ":" in settings.model else ""
    if not url and ":" not in name and home:
        name = f"{home}:{name}"
    elif not url and home and name.partition(":")[0] != home:
        key = ""  # One provider's key is never sent to another.
    models, network = shared(Models), settings.network(ANY_ADDRESS)
    if (which := (name, url, key, network)) not in models.made:
        http = models.client_for(network)
        models.made[which] = await asyncio.to_thread(_build, name, url, key, http)
    return models.made[which]


def _build(name: str, url: str, key: str, http: httpx2.AsyncClient) -> Model:
    def provider(kind: str) -> Provider[Any]:
        given: dict[str, Any] = {"api_key": key, "base_url": url, "http_client": http}
        if kind == "google":  # Unlike the other makers' libraries, it never tries again unasked.
            from google.genai.types import HttpRetryOptions

            given["retry_options"] = HttpRetryOptions(attempts=3, http_status_codes=[500, 502, 503])
        return infer_provider_class(kind)(**{k: value for k, value in given.items() if value})

    kind, _, rest = name.partition(":")
    if url and kind not in OWN_PROTOCOLS:
        return _at_address(name, httpx2.URL(url), key, http)
    try:
        return infer_model(name, provider) if rest else _refuse(name)
    except (exceptions.UserError, ValueError, ImportError, TypeError) as error:
        if "API_KEY" not in str(error):
            return _refuse(name)
        hint = "Set it on the Settings page, or in BLOCKWRIGHT_MODEL_KEY."
        raise BlockError(f'The model "{name}" has no key.', hint=hint, retryable=False) from None


def _at_address(name: str, url: httpx2.URL, key: str, http: httpx2.AsyncClient) -> Model:
    """A model on a server that speaks OpenAI's chat protocol."""
    from pydantic_ai.models.ollama import OllamaModel
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.providers.azure import AzureProvider
    from pydantic_ai.providers.ollama import OllamaProvider
    from pydantic_ai.providers.openai_compatible import OpenAICompatibleProvider

    is_ollama = name.startswith("ollama:") or url.port == OLLAMA_PORT
    name = re.sub(r"^(openai|ollama|azure):", "", name)
    given: dict[str, Any] = {"api_key": key or "none", "http_client": http}
    if version := url.params.get("api-version"):
        deployment = re.search(r"/deployments/([^/]+)", url.path)
        endpoint = str(url.copy_with(path=url.path.partition("/openai")[0], query=None))
        azure = AzureProvider(azure_endpoint=endpoint, api_version=version, **given)
        return OpenAIChatModel(deployment[1] if deployment else name, provider=azure)
    if is_ollama:
        return OllamaModel(name, provider=OllamaProvider(str(url), **given))
    server = OpenAICompatibleProvider("custom", base_url=str(url), **given)
    return OpenAIChatModel(name, provider=server)


def _refuse(name: str) -> Model:
    raise BlockError(
        f'"{name}" is not a model that can be used.',
        hint="Write it as openai:NAME, anthropic:NAME or google:NAME. For any other server, "
        "such as Ollama, also set the model's address (BLOCKWRIGHT_MODEL_URL).",
        retryable=False,
    )


async def request(
    model: Model,
    messages: list[ModelMessage],
    settings: Any,
    tools: list[ToolDefinition],
    schema: dict[str, Any] | None = None,
) -> ModelResponse:
    """With `schema`, the provider's own structured output is asked for."""
    parameters = ModelRequestParameters(function_tools=tools)
    if schema:
        reply = OutputObjectDefinition(schema, "reply")
        parameters = ModelRequestParameters(output_mode="native", output_object=reply)
    if model.system == "openai":  # Unless told, it keeps pages and screenshots for 30 days.
        settings = {"openai_store": False} | (settings or {})
    try:
        return await model_request(
            model, messages, model_settings=settings, model_request_parameters=parameters
        )
    except exceptions.ModelHTTPError as error:
        raise _failure(model, error) from None
    except (exceptions.ModelAPIError, httpx2.HTTPError) as error:
        message = f'The model "{model.model_name}" could not be reached: {error}'
        raise BlockError(message, hint="Check its address, and that it is running.") from None
    except (exceptions.AgentRunError, exceptions.UserError) as error:
        raise BlockError(f"The model's reply could not be used: {str(error)[:300]}") from None


def _failure(model: Model, error: exceptions.ModelHTTPError) -> BlockError:
    message = f'The model "{model.model_name}" answered {error.status_code}: {_said(error.body)}'
    if isinstance(error, exceptions.ModelContextWindowExceededError):
        return BlockError(message, hint="Give it less at a time.", retryable=False)
    if error.status_code in (400, 422):
        return RequestRefusedError(message)
    if error.status_code == 429 and not isinstance(error, exceptions.ModelQuotaExceededError):
        limited = RateLimitedError(message, hint="Its limit is used up. Try again later.")
        limited.seconds = error.retry_after
        return limited
    hints = {
        401: "Check the model's key on the Settings page, or in BLOCKWRIGHT_MODEL_KEY.",
        404: f"Check the model's name and address {WHERE}.",
        429: "Its credit is used up.",
    }
    return BlockError(message, hint=hints.get(error.status_code, ""))


def _said(body: Any) -> str:
    while isinstance(body, dict) and (inner := body.get("error") or body.get("message")):
        body = inner
    return (body if isinstance(body, str) else json.dumps(body, default=str))[:300]
