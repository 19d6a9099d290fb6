"""The test that a branch and a while loop share: a condition, rules or plain language."""

from typing import Annotated, Any

from pydantic import Field

from blocks.errors import BlockError
from blocks.fields import Advanced, Condition, Lazy, Model
from blocks.language import conditions
from blocks.language.evaluation import evaluate, evaluate_fields
from blocks.language.rules import Match, Rule, rule_words, satisfies
from blocks.language.scope import Scope
from blocks.language.values import to_text


class _Rules(Model):
    where: list[Rule]


class Test(Model):
    where: Annotated[list[Rule] | None, Lazy()] = Field(None, title="Rules")
    match: Annotated[Match, Advanced()] = Field("all", title="Rules that must hold")
    condition: Annotated[Condition, Advanced()] = Field(
        None, title="Or a condition", description="Like contains:paid, or len(value) > 5."
    )
    prompt: Annotated[str | None, Lazy(), Advanced()] = Field(
        None, title="Or ask the model", description="A condition in plain language."
    )

    @property
    def ways(self) -> int:
        return sum((self.condition is not None, bool(self.where), bool(self.prompt)))

    @property
    def wording(self) -> str:
        """The test as it was written."""
        if self.where:
            joint = " and " if self.match == "all" else " or "
            return joint.join(
                f"{rule.field or 'value'} {rule.op} {to_text(rule.value)}".strip()
                for rule in self.where
            )
        return self.prompt or to_text(self.condition)

    @property
    def in_words(self) -> str:
        """As the editor shows it."""
        said = (rule_words(rule.model_dump()) for rule in self.where or [])
        return (" and " if self.match == "all" else " or ").join(said) or self.wording

    def holds(self, scope: Scope, value: Any) -> bool:
        """Decide a condition or rules. A prompt goes to `judge`."""
        if self.condition is not None:
            return conditions.holds(self.condition, scope, value)
        written = {"where": [rule.model_dump() for rule in self.where or []]}
        rules, _ = evaluate_fields(_Rules, written, scope, lambda value: value)
        return satisfies(value, rules.where, self.match)

    def question(self, scope: Scope) -> str:
        question = to_text(evaluate(self.prompt, scope))
        if not question.strip():
            raise BlockError("The question for the model came out empty.")
        return question
