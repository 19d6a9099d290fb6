from base64 import b64decode
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, ConfigDict, Field, model_validator

from blocks.base import Block, Group, Result, Spec
from blocks.context import Context, File
from blocks.errors import BlockError
from blocks.fields import Advanced, BlockData, Control, Files, Model
from blocks.language.values import to_text
from blocks.services.documents.base import Options
from blocks.services.files import files_in
from blocks.services.llm.conversation import open_conversation
from blocks.services.llm.tools import Tool, Toolbox

MAX_PICTURE = 20_000_000


class Message(Model):
    model_config = ConfigDict(extra="ignore")  # A message of an earlier completion has more.

    role: Literal["system", "developer", "user", "assistant", "tool"] = Field("user", title="From")
    content: Annotated[Any, Control("multiline")] = Field(title="Text")
    name: Annotated[str | None, Advanced()] = Field(None, title="Speaker's name")


def _as_messages(value: Any) -> Any:
    return [{"content": value}] if isinstance(value, str) else value


class TextPrompt(Block):
    """Ask a language model to write, sort or extract something."""

    spec = Spec(
        "text_prompt",
        "Ask AI",
        Group.DATA,
        "sparkle",
        position=40,
        sample="The reply",
        is_common=True,
        keywords="ChatGPT Claude summarise classify",
    )

    prompt: Annotated[str | None, Control("multiline")] = Field(None, title="What to ask")
    files: Files = Field(None, title="Files and pictures to show it")
    json_schema: Annotated[dict[str, Any] | None, Control("json"), Advanced()] = Field(
        None, title="Shape of the answer", description="A JSON Schema that the reply must fit."
    )
    messages: Annotated[list[Message], BeforeValidator(_as_messages), Advanced()] = Field(
        [], title="Earlier messages", description="A conversation, before or in place of the above."
    )
    reply: Annotated[Literal["text", "json", "completion"] | None, Advanced()] = Field(
        None, title="Give the reply as", description="Empty: JSON if it has a shape, else text."
    )
    tools: Annotated[list[Tool], Advanced()] = Field([], title="Tools that it may call")
    max_tool_calls: Annotated[int, Advanced()] = Field(10, ge=1, le=200, title="Most tool calls")
    model: Annotated[str | None, Advanced()] = Field(
        None, title="Model", description="Empty: the workflow's, else the one in Settings."
    )
    settings: Annotated[dict[str, Any], Advanced()] = Field(
        {}, title="Model settings", description="Such as temperature and max_tokens."
    )

    @model_validator(mode="after")
    def _asks_something(self) -> Self:
        if not (self.messages or (self.prompt or "").strip()):
            raise ValueError("Write a prompt, or give messages.")
        return self

    async def run(self, ctx: Context) -> Any:
        schema = {} if self.reply == "json" and not self.json_schema else self.json_schema
        model = self.model or to_text(self.settings.get("model"))
        conversation = await open_conversation(ctx, model, schema=schema, settings=self.settings)
        for message in self.messages:
            speaker = [f"{message.name}:"] if message.name else []
            role = "system" if message.role == "developer" else message.role
            conversation.say(role, [*speaker, *await _parts(ctx, message.content)])
        handed = [_tagged("data", name, value) for name, value in ctx.handed().items()]
        shown = [await _shown(ctx, file) for file in await files_in(ctx, self.files)]
        if last := [*filter(None, [self.prompt]), *handed, *shown]:
            conversation.say("user", last)
        if self.tools:
            toolbox, written = Toolbox(ctx, conversation, self.max_tool_calls), ctx.data["tools"]
            for index, tool in enumerate(self.tools):
                is_listed = isinstance(written, list) and not isinstance(written[index], str)
                await toolbox.add(tool, written[index] if is_listed else tool.model_dump())
            turn = await toolbox.converse()
        else:
            turn = await conversation.next_turn()
        if self.reply == "completion":
            return turn.completion
        if schema is not None and self.reply != "text":
            return turn.value
        return Result(turn.message["content"], {"llm_response": turn.message["content"]})

    @classmethod
    def summary(cls, data: BlockData) -> str:
        return " ".join(str(data.get("prompt") or "").split())[:60]

    @classmethod
    def needs_model(cls, data: BlockData) -> bool:
        return True


async def _parts(ctx: Context, content: Any) -> list[str | bytes]:
    """Text, or a list of texts and of parts as OpenAI writes them."""
    parts: list[str | bytes] = []
    for part in content if isinstance(content, list) else [content]:
        kind = part.get("type") if isinstance(part, dict) else None
        if kind != "image_url":
            parts.append(to_text(part.get("text") if kind == "text" else part))
            continue
        source = part.get("image_url")
        source = source.get("url") if isinstance(source, dict) else source
        if isinstance(source, str) and source.startswith("data:"):
            try:
                parts.append(b64decode(source.partition(",")[2]))
            except ValueError:
                raise BlockError("A picture's data: address is not valid base 64.") from None
        else:
            parts += [await _shown(ctx, file) for file in await files_in(ctx, source)]
    return parts


async def _shown(ctx: Context, file: File) -> str | bytes:
    """A picture as it is, and any other file as its text."""
    from blocks.services.documents.subprocess_reader import read_document
    from blocks.services.llm.turns import media_type_of

    if file.get("file_size", 0) <= MAX_PICTURE and media_type_of(data := await ctx.read_file(file)):
        return data
    document = await read_document(ctx, file, Options(file_type="text"))
    if document.is_archive:
        hint = 'Unpack it with "Read a file" first.'
        raise BlockError(f'"{file["filename"]}" is a ZIP file.', hint=hint, retryable=False)
    return _tagged("file", file["filename"], document.content)


def _tagged(tag: str, name: str, value: Any) -> str:
    return f'<{tag} name="{name}">\n{to_text(value)}\n</{tag}>'
