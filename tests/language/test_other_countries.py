from datetime import date
from decimal import Decimal

import pytest

from blocks.language.dates import to_date
from blocks.language.numbers import to_number

SEVENTH_OF_MAY = """7. Mai 2026|Donnerstag, den 7. Mai 2026|jeu. 7 mai 2026 à 10:30|7 mei 2026
7 de mayo de 2026|7 maggio 2026|7-mag-26|7 de maio de 2026|7 maja 2026 r.|7. května 2026
2026. május 7.|7 мая 2026 г.|7 Μαΐου 2026|7 Mayıs 2026|7. toukokuuta 2026|2026年5月7日|2026년 5월 7일"""


@pytest.mark.parametrize("text", SEVENTH_OF_MAY.replace("\n", "|").split("|"))
def test_a_date_is_read_in_its_own_language(text):
    assert to_date(text) == date(2026, 5, 7)


@pytest.mark.parametrize(
    "text", ["Mai 2026", "31 février 2026", "1 listopad 2026", "1 au 7 mai 2026"]
)
def test_what_is_not_one_sure_date_is_refused(text):
    with pytest.raises(ValueError, match="not a date"):
        to_date(text)


@pytest.mark.parametrize(
    "text",
    [
        "1.234,-- Euro",
        "CHF 1’234.–",
        "1 234 Ft",
        "Rs. 1,234.00",
        "1234円",
        "١٬٢٣٤٫٠٠",
        "１，２３４．００",
    ],
)
def test_an_amount_is_read_as_its_country_prints_it(text):
    assert to_number(text) == Decimal(1234)


def test_the_workflows_settings_hold_for_inputs_expressions_and_rules(engine):
    flow = """
    - block_type: filter_list
      label: late
      items: [{due: 01/02/2026}, {due: 02/01/2026}]
      where: [{field: due, op: greater, value: "2026-01-15"}]
    - block_type: evaluate
      label: all
      value: ["{{ late.output }}", "{{ day }}", "{{ format_date('03/04/2026') }}", "$ to_number('1.234')"]
    """
    given = {"inputs": {"day": "05/06/2026"}, "parameters": [{"key": "day", "type": "date"}]}
    result = engine.result(flow, **given, day_first=True, decimal=",")
    assert result == [[{"due": "01/02/2026"}], "2026-06-05", "2026-04-03", "1234"]
    assert (
        "workflow's settings"
        in engine.run(flow, **given | {"inputs": {"day": "2026-01-01"}}).failure_reason
    )
