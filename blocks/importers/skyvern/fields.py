"""The fields of Skyvern's other blocks. Most are ours too; its older idioms are written out."""

import re
from collections.abc import Iterable
from typing import Any

from blocks.base import Unavailable
from blocks.fields import BlockData
from blocks.importers.skyvern.code import without_templates
from blocks.importers.skyvern.names import TAG, Names, only_expression
from blocks.importers.translation import EMPTY, Translation, add_need
from blocks.language.shapes import shape_of
from blocks.workflows.registry import class_of

Given = dict[str, Any]
COMMON = ("title", "continue_on_failure", "next_loop_on_failure", "max_retries")
HANDLED = ("block_type", "label", "next_block_label", "output_parameter", *COMMON)
USUAL = {"engine": "skyvern-1.0", "ai_fallback": "fallback"}  # Not worth a notice.
DOWNLOADS = "SKYVERN_DOWNLOAD_DIRECTORY"
MAY_BE_A_KEY = ("url", "totp_identifier", "download_suffix", "file_url", "path", "body")
MAY_HOLD_KEYS = ("recipients", "file_attachments")
RENAMED = {"download_suffix": "filename", "workflow_permanent_id": "workflow"}
GOALS = ("navigation_goal", "data_extraction_goal", "prompt")
AT_A_CONNECTION = ("email_inbox", "google_sheets_read", "google_sheets_write")
ACCOUNTS = {
    "google_drive": "Give a credential for Google Drive.",
}


class Fields:
    def __init__(self, definition: Given, names: Names, out: Translation) -> None:
        self.definition, self.names, self.out = definition, names, out

    def common(self, given: Given, also_used: Iterable[str]) -> BlockData:
        """The fields that every block has, with a notice of any that nobody uses."""
        label = self.names.labels[str(given["label"])]
        unusual = {key: it for key, it in given.items() if USUAL.get(key, EMPTY) != it}
        self.out.dropped(unusual, (*HANDLED, *also_used))
        block = {"block_type": given["block_type"], "label": label}
        block |= {key: given[key] for key in COMMON if given.get(key) not in (*EMPTY, False, label)}
        return block

    def blocks_for(self, original: Given) -> list[BlockData]:
        cls = class_of(original)
        given = self._modernised({k: it for k, it in original.items() if it not in EMPTY})
        known = [key for key in given if key in cls.model_fields or cls is Unavailable]
        block = self.common(given, known)
        for key in known:
            if key not in HANDLED:
                is_verbatim = key == "code" or (
                    shape_of(cls).part(key).left_alone and key != "model"
                )
                block[key] = given[key] if is_verbatim else self.names.value(given[key])
        if cls is Unavailable:
            add_need(block, f"Blockwright has no {given['block_type']} block. Replace it.")
        for kind in (given["block_type"], given.get("storage_type"), given.get("download_target")):
            if kind in ACCOUNTS:
                add_need(block, ACCOUNTS[kind])
        if given["block_type"] in AT_A_CONNECTION:
            self._ask_for_connection(block)
        self._write_out_files(block)
        finish = getattr(self, f"_{given['block_type']}", None)
        return (finish(block) or [block]) if finish else [block]

    def _modernised(self, given: Given) -> Given:
        kind, fields = given["block_type"], class_of(given).model_fields
        keys = given.pop("parameter_keys", None) or [
            it["key"] for it in given.get("parameters", [])
        ]
        given["parameters"] = [self.names.ours(key) for key in keys]
        if model := given.pop("model", None):
            self.out.notice(f"It asks the model from Settings, in place of {model}.", "model")
        if smtp := [key for key in given if key.startswith("smtp_")]:
            self.out.notice("It sends through the mail server from Settings.", smtp[0])
            given = {key: it for key, it in given.items() if key not in smtp}
        for key in given.keys() & {*MAY_BE_A_KEY, *MAY_HOLD_KEYS}:
            if kind not in ("http_request", "file_upload"):
                given[key] = self._bare_key(given[key])
        if "error_code_mapping" in fields and (shared := self.definition.get("error_code_mapping")):
            given["error_code_mapping"] = shared | given.get("error_code_mapping", {})
        instructions = self.definition.get("workflow_system_prompt")
        if instructions and not given.pop("ignore_workflow_system_prompt", False):
            given |= {
                goal: f"{given[goal]}\n\n{instructions}" for goal in given.keys() & set(GOALS)
            }
        renamed = RENAMED | ({"path": "files"} if kind == "upload_to_s3" else {})
        if kind in AT_A_CONNECTION:
            given.pop("email_client", None)  # The connection's type says which.
            renamed["credential_id"] = "connection"
        return {renamed.get(key, key): it for key, it in given.items() if it != []}

    def _ask_for_connection(self, block: BlockData) -> None:
        if name := block.get("connection"):
            self.out.notice(f'Add a connection named "{name}", or choose one.', "credential_id")
        else:
            add_need(block, "Choose a Google or Microsoft connection.")

    def _bare_key(self, value: Any) -> Any:
        if isinstance(value, list):
            return [self._bare_key(item) for item in value]
        is_key = isinstance(value, str) and (
            value in self.names.keys or (value.endswith("_output") and self.names.is_known(value))
        )
        return f"{{{{ {value} }}}}" if is_key else value

    def _write_out_files(self, block: BlockData) -> None:
        """Skyvern names files by their path on its server."""
        for key in block.keys() & {"file_url", "files", "file_attachments"}:
            block[key] = self._files(block[key], block)
        if block.get("path") == DOWNLOADS:
            self.out.notice(f"{DOWNLOADS} is no destination, so path is left out.", "path")
            del block["path"]

    def _files(self, value: Any, block: BlockData) -> Any:
        if isinstance(value, dict):
            return {key: self._files(item, block) for key, item in value.items()}
        if isinstance(value, list):
            return [self._files(item, block) for item in value]
        if value.rstrip("/") == DOWNLOADS:
            return "{{ run.files }}"
        if value.startswith(f"{DOWNLOADS}/"):
            pieces = re.split(f"({TAG.pattern})", value.removeprefix(f"{DOWNLOADS}/"))
            parts = (
                f"({tag})" if (tag := only_expression(it)) else repr(it) for it in pieces if it
            )
            return f"{{{{ stored_file({' ~ '.join(parts)}) }}}}"
        if not value.startswith(("{{", "http://", "https://")):
            add_need(block, f'"{value}" is on Skyvern\'s server. Choose a file, or give a URL.')
        return value

    def _http_request(self, block: BlockData) -> None:
        for key in block.keys() & {"body"}:
            block[key] = _typed_as_skyvern_does(block[key])
        if "{{" in str([list(block.get(key) or ()) for key in ("body", "headers", "files")]):
            add_need(block, "Names in the body and headers cannot be templates. Use an expression.")

    def _workflow_trigger(self, block: BlockData) -> None:
        self.out.notice("Import that workflow too, and put its name or new id here.", "workflow")
        if "payload" in block:
            block["payload"] = _typed_as_skyvern_does(block["payload"])

    def _human_interaction(self, block: BlockData) -> None:
        self.out.notice("A rejection ends the run as terminated, not as cancelled.")
        block.setdefault("timeout_seconds", 7200)

    def _pdf_fill(self, block: BlockData) -> None:
        self.out.notice("It fills a PDF's form fields. A PDF that has none is refused.")

    def _text_prompt(self, block: BlockData) -> None:
        if "json_schema" not in block:
            block["transform"] = {"llm_response": "$ _"}

    def _code(self, block: BlockData) -> list[BlockData]:
        code = re.sub(r"\bskyvern_page\b(?![\"'])", "page", block["code"])
        label = self.out.new_label(f"{block['label']}_values") if "{{" in code else ""
        try:
            block["code"], templates = without_templates(code, label)
        except ValueError as error:
            add_need(block, str(error))
            return [block]
        if not templates:
            return [block]
        self.out.notice(
            "Its templates reach it as values, and are no longer pasted into it.", "code"
        )
        block["parameters"] = [*block.get("parameters", []), label]
        return [
            {"block_type": "evaluate", "label": label, "value": self.names.value(templates)},
            block,
        ]


def _typed_as_skyvern_does(value: Any) -> Any:
    """There, a template gives text unless it ends in `| json`. Here, a lone one keeps its type."""
    if isinstance(value, dict):
        return {key: _typed_as_skyvern_does(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_typed_as_skyvern_does(item) for item in value]
    expression = only_expression(value)
    if expression is None:
        return value
    typed, count = re.subn(r"\s*\|\s*json$", "", expression)
    plain = expression if re.fullmatch(r"[\w.]+", expression) else f"({expression})"
    return f"{{{{ {typed} }}}}" if count else f"{{{{ {plain} | string }}}}"
