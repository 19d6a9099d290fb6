"""Keeps what a recording reads inside a loop in that loop's results."""

from blocks.fields import BlockData
from blocks.language.shapes import parts
from builder.editor.document import free_name
from builder.editor.picker import step_to


def collects_what_it_reads(loop: BlockData) -> bool:
    """False if a person has said what it collects, or has let another block's result stand."""
    if loop.get("block_type") != "for_loop":
        return False
    return bool(loop.get("collect") == _collected(loop))


def collect_what_it_reads(loop: BlockData) -> None:
    if collected := _collected(loop):
        loop["collect"] = collected


def _collected(loop: BlockData) -> str | dict[str, str] | None:
    """None where the last block's result, which a loop collects by itself, has it all."""
    blocks = [it for _, it in parts(loop.get("loop_blocks")) if isinstance(it, dict)]
    results = [it for it in blocks if it.get("block_type") in ("extraction", "file_download")]
    has_read = any(it["block_type"] == "extraction" for it in results)
    if not has_read or results == blocks[-1:]:
        return None
    if len(results) == 1:
        return f"{{{{ {results[0].get('label')}.output }}}}"
    collected: dict[str, str] = {}
    for block in results:
        label, fields = str(block.get("label")), block.get("fields")
        steps = (
            {name: step_to(name) for name in fields} if isinstance(fields, dict) else {label: ""}
        )
        for name, step in steps.items():
            collected[free_name(name, set(collected))] = f"{{{{ {label}.output{step} }}}}"
    return collected
