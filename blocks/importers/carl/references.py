"""CARL's references, as Python expressions over our labels. Whatever is missing is null."""

import re

from blocks.importers.carl.chain import Chain, Step
from blocks.importers.translation import Translation

INPUT = "context"
STEP = re.compile(r"\$steps\.(\d+)(?:\.(\w+))?(?:\.(.+))?")
METADATA = re.compile(r"(?:\$metadata\.)?step_(\d+)(?:\.(.+))?")
HISTORY = re.compile(r"\$history(?:\[(-?\d+)\])?")


class References:
    def __init__(self, chain: Chain, out: Translation) -> None:
        self.chain, self.out = chain, out
        self.uses_input = False
        self.in_sight: set[Step] = set()
        self.taken: dict[Step, int] = {}  # The conditionals around here, each with its branch.
        self._history: list[Step] = []

    def place(self, step: Step) -> None:
        self.in_sight.add(step)
        if step not in self._history:
            self._history.append(step)

    def expression(self, reference: str, *, or_blank: bool = False, or_text: bool = False) -> str:
        """`or_blank` makes null empty text. `or_text` reads what is no reference as itself."""
        reference = reference.strip()
        if reference == "$outer_context":
            self.uses_input = True
            return INPUT
        if reference.startswith("$memory."):
            key = reference.removeprefix("$memory.")
            key = key if "." in key else f"default.{key}"
            if asked := self._question_stored_as(key):
                return self.data(asked)
            return f"state.get({key!r}, '')" if or_blank else f"state.get({key!r})"
        if len(reference) > 1 and reference[0] == reference[-1] in "'\"":
            return repr(reference[1:-1])
        source = self._of_a_step(reference)
        if source is None and or_text and not reference.startswith("$"):
            return repr(reference)
        if source is None:
            self.out.notice(f"{reference} comes from CARL's host, so here it is always null.")
            return "''" if or_blank else "None"
        return f"('' if {source} is None else {source})" if or_blank else source

    def _question_stored_as(self, key: str) -> Step | None:
        for step in reversed(self.chain.steps.values()):
            is_asked = step.kind == "human_input" and step in self.in_sight
            if is_asked and key == f"human_input.{step.config.get('output_memory_key')}":
                return step
        return None

    def _of_a_step(self, reference: str) -> str | None:
        if match := HISTORY.fullmatch(reference):
            return self._from_history(match[1])
        if match := METADATA.fullmatch(reference):
            number, part, path = match[1], "result_data", match[2]
        elif match := STEP.fullmatch(reference):
            number, part, path = match.groups()
        else:
            return None
        step = self.chain.steps.get(int(number))
        if step is None or step not in self.in_sight:
            return "None"
        if step.kind == "conditional" and (part, path) == ("result_data", "next_step"):
            return self._decision(step)[0]
        parts = {
            "step_number": repr(step.number),
            "title": repr(step.data.get("title")),
            "step_type": repr(step.kind),
            "result": self._text(step),
            "result_data": self.data(step),
        }
        whole = f"{{{', '.join(f'{name!r}: {it}' for name, it in parts.items())}}}"
        source = parts.get(part, "None") if part else whole
        return f"pick({source}, {path!r})" if path else source

    def data(self, step: Step) -> str:
        if step.kind != "conditional":
            return f"{step.label}.output"
        target, matched = self._decision(step)
        return f"{{'next_step': {target}, 'matched_condition': {matched}}}"

    def _text(self, step: Step) -> str:
        if step.kind != "conditional":
            return f"(None if {step.label} is None else to_text({step.label}))"
        target, matched = self._decision(step)
        return f"('Condition matched: %s, next step: %s' % ({matched}, {target}))"

    def _decision(self, step: Step) -> tuple[str, str]:
        """A conditional's target and matched condition."""
        if step not in self.taken:
            index = f"pick({step.label}, 'branch_index')"
            return f"{step.outcomes}.get({index})", f"pick({step.label}, 'matched_condition')"
        # Inside one of its branches it has not finished, but its choice is known.
        conditions = [branch["condition"] for branch in step.config.get("branches") or []]
        return repr(step.outcomes[self.taken[step]]), repr(
            [*conditions, "(default)"][self.taken[step]]
        )

    def _from_history(self, index: str | None) -> str:
        self.out.notice("$history holds each step's result alone, without CARL's heading.")
        results = [
            self._text(it) if it.kind == "conditional" else self.data(it) for it in self._history
        ]
        if index == "-1" and results and not any(it.kind == "conditional" for it in self._history):
            return f"to_text({results[-1]})"
        entries = f"[to_text(it) for it in [{', '.join(results)}] if it is not None]"
        return f"NEWLINE.join({entries})" if index is None else f"{entries}[{index}]"
