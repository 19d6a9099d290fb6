"""Makes a workflow's request, with its sign-in, pages and rate limit."""

import base64
from dataclasses import dataclass
from typing import Any

from httpx2 import URL

from blocks.base import Result
from blocks.connections import OffersHttp
from blocks.context import Context
from blocks.errors import BlockError
from blocks.language.expressions.formats import load_json
from blocks.language.shown import loads
from blocks.language.values import dumps
from blocks.services.files import files_in, scratch_file
from blocks.services.http import bodies, rate_limit
from blocks.services.http.auth import Auth
from blocks.services.http.client import READS, Reply, fetch, same_origin, site_of, web_address
from blocks.services.http.pagination import Paging

MAX_ALL_PAGES = 100_000_000


@dataclass(frozen=True)
class RequestOptions:
    """See the fields of the `http_request` block."""

    method: str
    url: str
    params: dict[str, Any]
    headers: dict[str, str]
    body: Any
    connection: str | None
    auth: Auth | None
    files: dict[str, Any]
    paginate: Paging | None
    requests_per_minute: float | None
    timeout: float
    follow_redirects: bool
    save_response_as_file: bool
    download_filename: str | None
    secret_response_paths: list[str]
    reply: str


def _whole(ctx: Context, reply: Reply, body: Any) -> dict[str, Any]:
    # In base 64 a secret would get past the masking.
    content = ctx.secrets.mask(reply.content.decode(errors="surrogateescape"))
    if isinstance(body, str):  # It may be JSON that is served as something else.
        body = load_json(body, None)
    return {
        "status_code": reply.status,
        "headers": dict(reply.headers),
        "content": base64.b64encode(content.encode(errors="surrogateescape")).decode(),
        "json": body,
    }


class Call:
    def __init__(self, options: RequestOptions, ctx: Context) -> None:
        self.options, self.ctx = options, ctx
        start, mark, query = options.url.partition("?")
        self.url = web_address(start + mark + ctx.secrets.encoded_in(query))
        if params := bodies.as_fields(options.params):
            self.url = self.url.copy_merge_params(params)
        self.writes = options.method not in READS
        self.headers = {name.lower(): value for name, value in options.headers.items()}
        self.arguments: dict[str, Any] = {}
        self.pages = 0
        self.signer: OffersHttp | None = None

    async def run(self) -> Result:
        options, ctx = self.options, self.ctx
        ctx.secrets.send_to(
            str(self.url), [options.url, options.params, options.headers, options.body]
        )
        if options.connection:
            self.signer = await ctx.connection(options.connection, OffersHttp)
            self.signer.check_site(str(self.url))
        if self.writes and ctx.run.captures:
            return await self._capture()
        if options.method not in ("GET", "HEAD"):
            given = self.headers.pop("content-type", "")
            self.arguments, kind = await bodies.encode(ctx, options.body, options.files, given)
            self.headers |= {"content-type": kind} if kind else {}
        if options.save_response_as_file:
            return await self._download()
        reply, body = await self._page(self.url)
        ctx.summarize(f"{reply.status} {reply.reason}")
        if options.paginate:
            body = await self._all_items(options.paginate, reply, body)
        value = _whole(self.ctx, reply, body) if options.reply == "response" else body
        return Result(value, self._output(reply, body))

    async def _capture(self) -> Result:
        options = self.options
        shown = {"Method": options.method, "Address": str(self.url)}
        given = {"Headers": options.headers or None, "Body": options.body}
        files = await files_in(self.ctx, list(options.files.values()))
        fields = shown | {name: value for name, value in given.items() if value is not None}
        await self.ctx.capture("Web request", fields, files)
        return Result(None, self._output(None, None) | {"captured": True})

    async def _download(self) -> Result:
        with scratch_file() as path:
            with path.open("wb") as into:
                reply = await self._send(self.url, into=into)
            await self._require_success(reply)
            file = await self.ctx.save_file(self.options.download_filename or reply.filename, path)
        self.ctx.summarize(file["filename"])
        return Result(file, self._output(reply, file) | {"file_name": file["filename"]})

    async def _page(self, url: URL) -> tuple[Reply, Any]:
        reply = await self._send(url)
        await self._require_success(reply)
        body = await bodies.decode(self.ctx, reply)
        bodies.protect_paths(self.ctx, body, self.options.secret_response_paths)
        return reply, body

    async def _require_success(self, reply: Reply) -> None:
        is_wanted_redirect = 300 <= reply.status < 400 and not self.options.follow_redirects
        if not (reply.ok or is_wanted_redirect):
            output = self._output(reply, await bodies.decode(self.ctx, reply))
            raise reply.failure(output, self.ctx.secrets.mask)

    async def _all_items(self, paging: Paging, reply: Reply, body: Any) -> list[Any]:
        url, page = self.url, paging.items_in(body)
        # As text, pages take a tenth of the memory, until it is known that they fit.
        pages = [dumps(page)]
        while following := paging.after(url, reply, body, is_first=self.pages == 1):
            if not same_origin(self.url, following):
                message = f"The next page is on another site, {site_of(following)}."
                raise BlockError(message, hint="Check the paging settings.", retryable=False)
            # Counting up only ends at an empty page, which is not one of the pages.
            if self.pages >= paging.max_pages + (bool(paging.parameter) and not paging.next):
                message = f"There are more than {paging.max_pages:,} pages."
                raise BlockError(message, hint="Raise paginate.max_pages.", retryable=False)
            url, before = following, page
            reply, body = await self._page(url)
            page = paging.items_in(body)
            if page and page == before:
                message = f"Page {self.pages} is the same as the page before."
                raise BlockError(message, hint="Check the paging settings.", retryable=False)
            pages.append(dumps(page))
            if sum(map(len, pages)) > MAX_ALL_PAGES:
                message = f"The first {self.pages} pages hold more than the limit of 100 MB."
                raise BlockError(
                    message, hint="Ask the service for less at a time.", retryable=False
                )
        items = [item for text in pages for item in loads(text)]
        self.ctx.summarize(f"{len(items):,} items from {self.pages:,} requests")
        return items

    async def _send(self, url: URL, **extra: Any) -> Reply:
        options, ctx = self.options, self.ctx
        self.pages += 1
        key = ctx.idempotency_key + (f"-{self.pages}" if self.pages > 1 else "")
        headers = {"idempotency-key": key} | self.headers

        async def once(renew: bool = False) -> Reply:
            if self.signer:
                refused = headers["authorization"] if renew else ""
                headers["authorization"] = await self.signer.authorization(
                    str(url), refused=refused
                )
            elif options.auth:
                headers["authorization"] = await options.auth.header(ctx, str(url), renew=renew)
            if options.requests_per_minute:
                await rate_limit.take_turn(site_of(url), options.requests_per_minute)
            if self.writes:
                question = f"Did the {options.method} request to {site_of(url)}{url.path} arrive?"
                repeatable = options.method in ("PUT", "DELETE")
                await ctx.begin_effect(question, "retry" if repeatable else "ask")
            reply = await fetch(
                ctx.network,
                options.method,
                url,
                headers=headers,
                timeout=options.timeout,
                follow_redirects=options.follow_redirects,
                **self.arguments,
                **extra,
            )
            has_token = self.signer or (options.auth and options.auth.type == "oauth2")
            if reply.status == 401 and has_token and not renew:
                ctx.end_effect()
                return await once(renew=True)
            return reply

        return await rate_limit.honour_retry_after(ctx, once, may_suspend=self.pages == 1)

    def _output(self, reply: Reply | None, body: Any) -> dict[str, Any]:
        headers = dict(reply.headers) if reply else {}
        return {
            "status_code": reply.status if reply else None,
            "response_headers": headers,
            "response_body": body,
            "request_method": self.options.method,
            "request_url": str(self.url),
            "request_headers": self.options.headers,
            "request_body": self.options.body,
            "headers": headers,
            "body": body,
            "url": str(reply.url if reply else self.url),
        }
