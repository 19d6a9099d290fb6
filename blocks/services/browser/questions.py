"""The words in which a person is asked whether a step is to be done again."""

from blocks.fields import BlockData
from blocks.services.browser.clicks import SENDS
from blocks.services.browser.fields import ENTERS
from blocks.services.browser.trail import Step, Trail
from blocks.workflows.registry import name_of, title_of

HOW_TO_MARK = (
    " Nothing had been typed for it, but it made a request of a kind that can change something."
    " If it only opens a form or a list, it is safe to do again. To be asked no more, turn on"
    ' "It changes nothing on the site" (harmless: true) for that step.'
)


def block_in_words(data: BlockData) -> str:
    """As the run's page calls it, and by its label if that tells it from others of its kind."""
    name, title = name_of(data), title_of(data)
    return f'"{name}"' if name == title else f'"{name}" ({title})'


def may_only_open(route: list[Step]) -> bool:
    """Whether its sends came before any typing. A click on New may still have made a record."""
    sends = [index for index, step in enumerate(route) if not step.is_repeatable]
    if not sends or any(SENDS.search(route[index].field) for index in sends):
        return False
    return not any(step.do in (*ENTERS, "gap") for step in route[: sends[-1] + 1])


def what_to_check(trail: Trail) -> str:
    if may_only_open(trail.route(from_before_send=True)):
        return f" Look on the site.{HOW_TO_MARK}"
    return (
        " Look on the site for the values below."
        if trail.entered_values()
        else " Look on the site."
    )


def what_is_repeated(route: list[Step]) -> str:
    sends, told = [step for step in route if not step.is_repeatable], ""
    if any(step.made_record for step in sends):
        told += (
            " The form seems to have saved itself as a new record, and typing again would make"
            " a second one. Look on the site, and finish or delete it."
        )
    if again := ", ".join(str(step) for step in sends if not step.made_record):
        told += f" Getting it back would send this a second time: {again}."
    return told + (HOW_TO_MARK if may_only_open(route) else "")
