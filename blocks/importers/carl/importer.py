"""CARL chains. Their dependencies become an order, and their routing becomes branches."""

from typing import Any

from blocks.importers.carl.chain import Chain
from blocks.importers.carl.layout import Layout
from blocks.importers.carl.references import INPUT, References
from blocks.importers.translation import Translation, without_empty

USED = ("steps", "format_version", "carl_version", "timeout", "trace_name", "metadata")
NO_EFFECT = ("max_workers", "enable_progress", "search_config")
READ_THE_INPUT = (
    "$ load_json(outer_context, outer_context.strip()) "
    "if outer_context.strip().startswith(('{', '[', '\"')) else outer_context.strip()"
)


def recognises(data: Any) -> bool:
    if not isinstance(data, dict) or "blocks" in data or not isinstance(data.get("steps"), list):
        return False
    is_numbered = any(isinstance(step, dict) and "number" in step for step in data["steps"])
    return is_numbered or "carl_version" in data


def translate(data: dict[str, Any], out: Translation) -> dict[str, Any]:
    out.dropped(data, (*USED, *NO_EFFECT))
    out.notice("The steps run one after another, and the first failure ends the run.")
    out.taken |= {"outer_context", INPUT, "answer", "value", "v"}
    chain = Chain(data["steps"], out)
    references = References(chain, out)
    blocks = Layout(chain, references, out).blocks(chain.order)
    if references.uses_input:
        read = {"label": INPUT, "title": "Read the input", "value": READ_THE_INPUT}
        blocks.insert(0, {"block_type": "evaluate", **read})
    answer = {"label": "answer", "title": "Answer as text", "value": "$ to_text(_).strip()"}
    about = data.get("metadata") or {}
    out.enter(())
    out.dropped(about, ("name", "description"), "metadata")
    document = {
        "format": 1,
        "title": str(about.get("name") or data.get("trace_name") or "Imported CARL chain")[:255],
        "description": about.get("description"),
        "timeout_seconds": data.get("timeout"),
        "parameters": [{"key": "outer_context", "type": "string", "title": "Input", "default": ""}],
        "blocks": [*blocks, {"block_type": "return", **answer}],
    }
    return without_empty(document)
