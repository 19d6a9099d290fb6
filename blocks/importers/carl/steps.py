"""The steps of a chain that do work."""

from collections.abc import Callable
from datetime import datetime
from typing import Any

from blocks.fields import BlockData
from blocks.importers.carl.chain import Step
from blocks.importers.carl.references import References
from blocks.importers.translation import Translation, f_string, literal, without_empty
from blocks.language.expressions.fstrings import Field
from blocks.language.expressions.patterns import compile_pattern

PROMPT_PARTS = {
    "aim": "Aim",
    "stage_action": "What to do",
    "reasoning_questions": "Questions to answer",
    "example_reasoning": "An example of the reasoning",
}
NEAREST = {"map": "a loop", "agent_handoff": "a subflow", "code": "a code block"}


class _Work:
    """Reads a step's config, and knows afterwards what it did not read."""

    def __init__(self, step: Step, references: References, out: Translation) -> None:
        self.step, self.references, self.out = step, references, out
        self.read: set[str] = {"output_key", "tool_description", "parameters"}

    def get(self, *names: str, default: Any = None) -> Any:
        self.read.update(names)
        found = (self.step.config[name] for name in names if self.step.config.get(name) is not None)
        return next(found, default)

    def mapped(self, name: str) -> dict[str, str]:
        mapping = self.get(name, default={})
        return {key: f"$ {self.references.expression(it)}" for key, it in mapping.items()}

    def llm(self) -> BlockData:
        data = self.step.data
        parts: list[str | Field] = [f"{data.get('title') or ''}\n\n"]
        parts += [f"{name}: {data[key]}\n" for key, name in PROMPT_PARTS.items() if data.get(key)]
        parts += ["\nContext:\n", Field("outer_context", "", [])]
        for number in sorted(self.step.ancestors - {self.step.number}):
            earlier = self.references.chain.steps[number]
            if earlier.kind not in ("conditional", "memory"):
                result = Field(f"to_text({self.references.data(earlier)})", "", [])
                parts += [f"\n\nResult of step {number}, {earlier.data.get('title')}:\n", result]
        config = data.get("llm_config") or {}
        settings = without_empty({name: config.get(name) for name in ("temperature", "max_tokens")})
        self.out.dropped(config, settings, "llm_config")
        self.out.notice("The prompt is put together in Blockwright's words, not CARL's.")
        block = {
            "block_type": "text_prompt",
            "prompt": f"$ {f_string(parts)}",
            "settings": settings,
        }
        return without_empty(block)

    def structured_output(self) -> BlockData:
        source = self.references.expression(self.get("input_source", default="$history[-1]"))
        instruction = self.get("instruction", "prompt", default="Put this into the given form.")
        parts: list[str | Field] = [f"{instruction}\n\n", Field(f"to_text({source})", "", [])]
        schema = literal(self.get("output_schema", "schema", default={"type": "object"}))
        return {
            "block_type": "text_prompt",
            "prompt": f"$ {f_string(parts)}",
            "json_schema": schema,
        }

    def tool(self) -> BlockData:
        name = self.get("tool_name")
        self.out.notice(f'The run pauses for the result of "{name}", unless you give an mcp_url.')
        self.read |= {"timeout", "retry_on_error"}  # They are about a function, not a person.
        return {"block_type": "tool_call", "tool": name, "arguments": self.mapped("input_mapping")}

    def mcp(self) -> BlockData:
        arguments = literal(self.get("arguments", default={})) | self.mapped("argument_mapping")
        block = {"block_type": "tool_call", "tool": self.get("tool_name"), "arguments": arguments}
        server = self.get("server", default={})
        if not server.get("url") or server.get("transport", "http") != "http":
            return block | {"needs": "Give the mcp_url of a server that speaks streamable HTTP."}
        if server.get("headers"):
            self.out.notice("Move any key in the server's headers into a credential.")
        return block | without_empty(
            {
                "mcp_url": literal(server["url"]),
                "headers": literal(server.get("headers")),
                "timeout_seconds": self.get("timeout"),
            }
        )

    def human_input(self) -> BlockData:
        block = without_empty(
            {
                "block_type": "wait_for_input",
                "info": literal(self.get("prompt", default="Please answer.")),
                "timeout_seconds": self.get("timeout"),
            }
        )
        self.read.add("output_memory_key")  # References to it lead to this block.
        if self.get("sensitive"):
            block["needs"] = "An answer is kept in the run's history. Put a secret in a credential."
        return block

    def wait(self) -> BlockData:
        condition = self.get("condition", default={})
        ways = condition["conditions"] if condition.get("type") == "any_of" else [condition]
        durations = [way["seconds"] for way in ways if way.get("type") == "after"]
        moments = [str(way["timestamp"]) for way in ways if way.get("type") == "at"]
        events = [str(way["name"]) for way in ways if way.get("type") == "event"]
        if events:
            self.out.notice("The run waits for an answer in place of an event.")
            block = {
                "block_type": "wait_for_input",
                "info": literal(f"Has this happened: {' or '.join(events)}?"),
            }
            if durations:
                block |= {"timeout_seconds": min(durations), "continue_on_failure": True}
        elif durations or not moments:
            seconds = self.get("seconds", "duration", "duration_seconds", "delay")
            block = without_empty(
                {"block_type": "wait", "wait_sec": min(durations, default=seconds)}
            )
        else:
            return {"block_type": "wait", "until": min(moments, key=datetime.fromisoformat)}
        if moments:
            block["needs"] = f"In CARL this wait also ends at {', '.join(moments)}. Choose one way."
        return block

    def memory(self) -> BlockData:
        prefix = f"{self.get('namespace', default='default')}."
        key, default = prefix + str(self.get("memory_key")), self.get("default_value")
        source = self.get("value_source")
        value = self.references.expression(source, or_text=True) if source else repr(default)
        operation = str(self.get("operation")).lower()
        if operation == "read":
            return without_empty({"block_type": "get", "key": literal(key)}) | {
                "default": literal(default)
            }
        if operation == "list":
            keys = f"k.startswith({prefix!r}) and v is not None"
            listed = f"$ [k[{len(prefix)}:] for k, v in state.items() if {keys}]"
            return {"block_type": "evaluate", "value": listed}
        written = {
            "write": f"$ {value}",
            "append": f"$ as_list(state.get({key!r})) + [{value}]",
            "delete": None,
        }
        return {"block_type": "set", "values": {key: written[operation]}}

    def transform(self) -> BlockData:
        source = self.references.expression(self.get("input_key", default="$history[-1]"))
        kind, pattern = self.get("transform_type"), self.get("expression", default="")
        lines = f"{source}.splitlines() if {source} == str({source}) else as_list({source})"
        values: dict[str, Callable[[], str]] = {
            "extract": lambda: f"re.findall({pattern!r}, str({source}))" if pattern else source,
            "format": lambda: _filled(self.get("output_format"), "{input}", source),
            "aggregate": lambda: f"NEWLINE.join(map(str, as_list({source})))",
            "filter": lambda: f"[it for it in ({lines}) if re.search({pattern!r}, str(it))]",
            "map": lambda: (
                f"[{_filled(self.get('map_template'), '{item}', 'it')} for it in as_list({source})]"
            ),
        }
        block = {"block_type": "evaluate", "value": f"$ {values[kind]()}"}
        try:
            compile_pattern(pattern)
        except ValueError as error:
            block["needs"] = str(error)
        return block


def _filled(template: str | None, slot: str, source: str) -> str:
    first, *rest = (template or slot).split(slot)
    parts: list[str | Field] = [first]
    for text in rest:
        parts += [Field(source, "", []), text]
    return f_string(parts)


KINDS = ("llm", "structured_output", "tool", "mcp", "human_input", "wait", "memory", "transform")


def step_fields(step: Step, references: References, out: Translation) -> BlockData:
    if step.kind not in KINDS:
        advice = (
            f"Rebuild it as {NEAREST.get(step.kind, 'other blocks')}; its settings are kept here."
        )
        needs = f"Blockwright has no {step.kind} step. {advice}"
        return {"block_type": "evaluate", "value": literal(step.config), "needs": needs}
    work = _Work(step, references, out)
    fields: BlockData = getattr(work, step.kind)()
    out.dropped(step.config, work.read, "step_config")
    return fields
