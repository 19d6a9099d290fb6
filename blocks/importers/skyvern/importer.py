"""Skyvern workflows: exports, API bodies and API responses, of version 1 and 2."""

from typing import Any

from blocks.fields import BlockData
from blocks.importers.skyvern.blocks import Blocks
from blocks.importers.skyvern.names import Names
from blocks.importers.skyvern.parameters import Parameters
from blocks.importers.translation import Translation, without_empty

KEPT = (
    "persist_browser_session",
    "extra_http_headers",
    "totp_verification_url",
    "run_sequentially",
)
USED = ("title", "description", "workflow_definition", "webhook_callback_url")
IN_DEFINITION = ("parameters", "blocks", "version", "finally_block_label")
FOR_EACH_BLOCK = ("error_code_mapping", "workflow_system_prompt")


def recognises(data: Any) -> bool:
    return isinstance(data, dict) and "workflow_definition" in data


def translate(data: dict[str, Any], out: Translation) -> dict[str, Any]:
    definition = data["workflow_definition"]
    out.dropped(data, (*KEPT, *USED, "max_elapsed_time_minutes"))
    out.dropped(definition, (*IN_DEFINITION, *FOR_EACH_BLOCK), "workflow_definition")
    names = Names(definition, out)
    parameters = Parameters(definition.get("parameters") or [], names, out)
    blocks, last = Blocks(definition, names, parameters, out).translate()
    out.enter(())
    if "{{" in str(definition["blocks"]):
        out.notice("In templates, lists and objects print as JSON and null as nothing.")
    minutes = data.get("max_elapsed_time_minutes")
    kept = {key: names.value(data[key]) for key in KEPT if data.get(key)}
    first: list[BlockData] = parameters.secret_blocks()
    document = {
        "format": 1,
        "title": str(data.get("title") or "Imported Skyvern workflow")[:255],
        "description": data.get("description"),
        "undefined": "empty",
        "webhook_url": data.get("webhook_callback_url"),
        "timeout_seconds": minutes and minutes * 60,
        **kept,
        "parameters": parameters.declared,
    }
    return (
        without_empty(document)
        | {"blocks": first + blocks}
        | without_empty({"finally_blocks": last})
    )
