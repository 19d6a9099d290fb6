"""What showed that each step of a block had worked, in words for the run's page."""

from dataclasses import dataclass

from blocks.services.browser.tab import Entry
from blocks.services.browser.trail import Step

MOST_STEPS = 200


@dataclass
class Proof:
    step: Step
    evidence: str = ""
    entry: Entry | None = None  # Its control is looked at again and again, until the form is sent.

    def as_output(self) -> dict[str, str]:
        return {"step": str(self.step), "proof": self.evidence or self._of_entry()}

    def _of_entry(self) -> str:
        if self.entry and self.entry.is_provable and self.entry.was_shown:
            return "The field showed it."
        if self.step.do == "upload":
            return "The field took the file."
        return "Not proven: the page did not show it."


def note(proofs: list[Proof], proof: Proof) -> None:
    """A click may be judged a second time, when its request comes late."""
    if proofs and proofs[-1].step is proof.step:
        proofs.pop()
    if len(proofs) < MOST_STEPS:
        proofs.append(proof)


def close_entries(proofs: list[Proof]) -> None:
    """What the fields show once their form has been sent says nothing of what was in it."""
    for proof in proofs:
        proof.evidence = proof.as_output()["proof"]
