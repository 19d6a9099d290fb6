"""Has the model write or change a workflow, and mend what the ordinary checks find in it."""

import re
from dataclasses import dataclass
from importlib.resources import files

from pydantic_ai import messages as said

from blocks.context import Settings
from blocks.errors import BlockError
from blocks.loader import Loaded, load
from blocks.services.llm import models
from blocks.services.shared import close_shared
from blocks.workflows.reference import reference

TRIES = 3
FENCE = re.compile(r"^(`{3,})[\w ]*\n(.*?)^\1[ \t]*$", re.M | re.S)


@dataclass
class Proposal:
    loaded: Loaded  # It may still have mistakes.
    remark: str


async def propose(settings: Settings, wish: str, source: str, credentials: list[str]) -> Proposal:
    """A draft for `wish`, starting from `source`. Nothing is saved or run."""
    guide = files(__package__).joinpath("draft_guide.md").read_text(encoding="utf-8")
    asked = (
        f"Stored credentials: {', '.join(credentials) or 'none'}\n\n"
        f"The workflow as it is:\n````yaml\n{source}\n````\n\nThe request: {wish}"
    )
    system = said.SystemPromptPart(f"{guide}\n{reference()}")
    messages: list[said.ModelMessage] = [said.ModelRequest([system, said.UserPromptPart(asked)])]
    best = None
    try:
        model = await models.model_for(settings)
        for _ in range(TRIES):
            reply = await models.request(model, messages, {}, [])
            proposal = _read(reply.text or "")
            if isinstance(proposal.loaded.document, dict) and "blocks" in proposal.loaded.document:
                best = proposal
            if not proposal.loaded.mistakes:
                break
            listed = "\n".join(map(str, proposal.loaded.mistakes[:30]))
            again = f"The checks found mistakes. Mend them and send the whole file.\n{listed}"
            messages += [reply, said.ModelRequest([said.UserPromptPart(again)])]
    finally:
        await close_shared()
    if best is None:
        raise BlockError(
            f'The model wrote no workflow in {TRIES} tries. It said: "{(reply.text or "")[:300]}"',
            hint="Describe the job in other words, or choose a more capable model.",
        )
    return best


def _read(text: str) -> Proposal:
    fenced = max(FENCE.finditer(text), key=lambda it: len(it[2]), default=None)
    if fenced is None:
        return Proposal(load(f"{text.strip()}\n"), "")
    return Proposal(load(f"{fenced[2].rstrip()}\n"), text[: fenced.start()].strip()[:1000])
