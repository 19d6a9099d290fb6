from datetime import date
from decimal import Decimal

import pytest

from blocks.errors import BlockError
from blocks.language import conditions
from blocks.language.dates import to_date
from blocks.language.evaluation import evaluate
from blocks.language.numbers import AmbiguousError, format_number, to_number
from blocks.language.scope import Flow, Record, Scope


def scope_with(lenient=False, **names):
    scope = Scope(Flow(frozenset({"page", "later"}), names, lambda name: name, lenient), None)
    scope.records["page"] = Record("page", "page", {"status": "ok"}, [{"n": 1}], ran=True)
    return scope


def value_of(text, **names):
    return evaluate(text, scope_with(**names))


def error_of(text, **names):
    with pytest.raises(BlockError) as caught:
        value_of(text, **names)
    return str(caught.value)


ROWS = [{"name": "Bo", "sum": "1.10"}, {"name": "Ada", "sum": "2.20"}]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("{{ page.output[0].n }} {{ page.status }} {{ page['output'] }}", '1 ok [{"n": 1}]'),
        ("$ [page.output, page.status, page_output, later, later.output]",
         [[{"n": 1}], "ok", {"status": "ok"}, None, None]),
        ("{% for page in rows %}{{ page.name }}{% endfor %}", "BoAda"),
        ("<{{ none }}|{{ true }}|{{ 1.5 }}|{{ {'é': [none]} }}>", '<|true|1.5|{"é": [null]}>'),
        ("{{ rows | map(attribute='name') | sort }}", ["Ada", "Bo"]),
        ("{{ rows | selectattr('name', 'eq', 'Bo') | list | length }}", 1),
        ("{{ rows | map(attribute='sum') | map('to_number') | sum }}", "3.30"),
        ("{{ rows | join(', ', attribute='name') }}", "Bo, Ada"),
        ("{{ rows | groupby('name') | map('first') | list }}", ["Ada", "Bo"]),
        ("{{ rows[0] | tojson }}!", '{"name": "Bo", "sum": "1.10"}!'),
        ("{{ nope | default('x') }}{{ nope.deep | default('y') }}{{ nope is defined }}", "xyfalse"),
        ("{{ rows[0].nope | default(3) }}", 3),
        ("a{{ 'b' if false }}", "a"),
        ("{{ 'a' ~ 1 ~ none ~ [1] }}", "a1[1]"),
        ("{% for r in rows %}{{ loop.index }}/{{ loop.length }} {% endfor %}", "1/2 2/2 "),
        ("{% set n = namespace(t=0) %}{% for r in rows %}{% set n.t = n.t + 1 %}{% endfor %}{{ n.t }}", "2"),
        ("{% set xs = [] %}{% for r in rows %}{{ xs.append(r.name) }}{% endfor %}{{ xs }}", '["Bo", "Ada"]'),
        ("{% macro hi(n) %}hi {{ n }}{% endmacro %}{{ hi('you') }}", "hi you"),
        ("{% for k, v in rows[0].items() %}{{ k }}={{ v }};{% endfor %}", "name=Bo;sum=1.10;"),
        ("{{ len(rows) + math.floor(1.5) }}", 3),
        ("{{ '<b>' | e }}<i>", "&lt;b&gt;<i>"),
        ("{{ '%05.1f' | format(2) }}", "002.0"),
        ("{{ format_date('31.01.2026 6:30 PM', '%d %b %H:%M') }}", "31 Jan 18:30"),
        ("{{ '31.01.2026' | to_date | add_days(1) | format_date('%d %b %Y') }}", "01 Feb 2026"),
        ("{{ '1.234,5 €' | to_number | format_number }}", "1,234.50"),
        ("$ to_number('0.10') * 3 + 0.5", "0.80"),
        ("$ [r.name for r in sorted(rows, key=lambda r: r.name)]", ["Ada", "Bo"]),
        ("$ list(filter(lambda n: n % 2, reversed(range(5))))", [3, 1]),
        ("$ sorted(['b', 'A'], key=str.lower)", ["A", "b"]),
        ("$ {n % 2 for n in range(4)}", [0, 1]),
        ("$ datetime.date(2026, 1, 31)", "2026-01-31"),
        ("$ 1 +\n 2", 3),
        ("$ f'{rows[0]['name']!r:>5}{'\\n'.join(['a', 'b'])}' 'c'", " 'Bo'a\nbc"),
        ("$ csv.writer('').writerow(['a', 'b,c'])", 'a,"b,c"\r\n'),
        ("$$ {{ as written }}", "$ {{ as written }}"),
    ],
)  # fmt: skip
def test_value(text, expected):
    assert value_of(text, rows=ROWS) == expected


def test_an_input_hides_a_module_of_its_name():
    assert value_of(["$ time", "{{ time }}"], time="12:30") == ["12:30", "12:30"]


@pytest.mark.parametrize(
    "text",
    ["$ rows.pop()", "$ rows[0].update({'name': 'X'})", "{{ rows.sort(key=len) }}{{ rows.clear() }}",
     "$ page.output.append(1)", "{{ page.output[0].pop('n') }}", "$ list(map(lambda r: r.clear(), rows))"],
)  # fmt: skip
def test_an_expression_never_changes_a_stored_value(text):
    scope = scope_with(rows=[{"name": "Bo"}, {"name": "Ada"}])
    evaluate(text, scope)
    assert evaluate("$ [rows, page.output]", scope) == [
        [{"name": "Bo"}, {"name": "Ada"}],
        [{"n": 1}],
    ]


@pytest.mark.parametrize(
    "text", ["{{ rowz }}", "x {{ rowz }}", "$ rowz", "{{ [rowz] }}", "{{ rowz | length }}"]
)
def test_an_undefined_name_suggests_the_nearest(text):
    assert 'Did you mean "rows"?' in error_of(text, rows=ROWS)


def test_lenient_reading_makes_undefined_names_empty():
    scope = scope_with(lenient=True, known={})
    assert evaluate(["<{{ nope }}{{ known.nope }}>", "{{ nope }}"], scope) == ["<>", None]
    with pytest.raises(BlockError, match="nope"):
        evaluate("{{ nope.deeper }}", scope)


DOUBLED = "reduce(lambda a, b: (a, a), range(200), 'x')"


@pytest.mark.parametrize(
    "text",
    [
        "$ 9**(9**9)",
        "{{ 9**(9**9) }}",
        "$ 1 << 10**10",
        "$ reduce(lambda a, b: a * a, range(100), 3)",
        "$ 'x'.ljust(10**9)",
        "$ str.center('x', 10**9)",
        "$ 'x' * 10**10",
        "$ [0] * 10**10",
        "$ ('x' * 10**6).replace('x', 'y' * 10**6)",
        "$ ('x' * 10**6).join(['a'] * 10**6)",
        "$ '%999999999d' % 1",
        "$ f'{1:>999999999}'",
        "$ round(5, -10**9)",
        "$ range(10**12)",
        "$ sum([[0] * 1000] * 5000, [])",
        "$ [0 for a in range(10**6) for b in range(10**6) if False]",
        "$ ['x' * 10**7 for n in range(10**6)]",
        f"$ {DOUBLED}",
        f"$ str({DOUBLED})",
        f"$ {DOUBLED} == {DOUBLED}",
        f"$ {{{DOUBLED}: 1}}",
        "$ dump_json([[1]], indent=10**9)",
        "$ statistics.quantiles([1, 2], n=10**9)",
        "$ re.sub('', 'x' * 10**5, 'y' * 10**5)",
        "$ load_yaml('a: &a [x,x,x,x,x,x,x,x,x]\\n' + ''.join([f'k{n}: &a{n} [' + ('*a,' if not n else f'*a{n - 1},') * 9 + ']\\n' for n in range(30)]))",
        "$ (lambda f: f(f))(lambda f: f(f))",
        "$ " + "(" * 1000 + "1" + ")" * 1000,
        "$ " + "-" * 5000 + "1",
        "{{ " + "[" * 1000 + "]" * 1000 + " }}",
        "{% if 1 %}" * 1000 + "{% endif %}" * 1000,
        "{% for a in range(10**6) %}{% for b in range(10**6) %}{% endfor %}{% endfor %}",
        "{% for a in range(10**6) %}" + "x" * 1000 + "{% endfor %}",
        "{% set t %}{% for a in range(10**6) %}" + "x" * 9000 + "{% endfor %}{% endset %}",
        "{% set n = namespace(t='x') %}{% for a in range(99) %}{% set n.t = n.t ~ n.t %}{% endfor %}",
        "{% macro m() %}{{ m() }}{{ m() }}{% endmacro %}{{ m() }}",
        "{{ 'x' | center(10**9) }}",
        "{{ 'a\nb' | indent(10**9) }}",
        "{{ [1] | batch(10**9, 0) | list }}",
        "{{ [1] | slice(10**9) | list }}",
        "{{ '%999999999d' | format(1) }}",
    ],
    ids=lambda text: text[:50],
)  # fmt: skip
def test_input_built_to_be_slow_or_huge_meets_a_limit(text):
    message = error_of(text)
    assert any(word in message for word in ("limit", "too deeply", "at most", "too many nested"))


def test_a_catastrophic_pattern_is_no_problem_for_re():
    assert value_of("$ re.search('(a+)+$', 'a' * 50000 + 'b')") is None


@pytest.mark.parametrize("pattern", ["^(a|aa)+(?!x)$", "((a{999}){999}){999}"])
def test_a_catastrophic_shorthand_meets_a_limit(pattern):
    with pytest.raises(BlockError, match=r"limit|too large"):
        conditions.holds(f"matches:{pattern}", scope_with(), "a" * 200 + "b")


@pytest.mark.parametrize(
    "text",
    [
        "$ ''.__class__",
        "$ ().__class__.__bases__",
        "$ len.call",
        "$ len.__call__",
        "$ math.members",
        "$ '{0.__class__}'.format(1)",
        "$ open('settings.py')",
        "$ __import__('os')",
        "$ (x for x in [1]).gi_frame",
        "$ json.dumps(1, cls=str)",
        "{{ ''.__class__ }}",
        "{{ ''['__class__'] }}",
        "{{ '' | attr('__class__') }}",
        "{{ [len] | map(attribute='call') | first }}",
        "{{ '{0.__class__}'.format(1) }}",
        "{{ self }}",
        "{{ cycler.__init__.__globals__ }}",
        "{{ namespace().__class__ }}",
        "{% for x in [1] %}{{ loop._iterator }}{% endfor %}",
        "{% include 'settings.py' %}",
    ],
)
def test_no_expression_reaches_a_python_internal(text):
    assert error_of(text)


@pytest.mark.parametrize(
    ("text", "decimal", "expected"),
    [
        ("1.234,50 €", None, "1234.50"),
        ("$1,234.50", None, "1234.50"),
        ("1 234,5", None, "1234.5"),
        ("CHF 1'234.50", None, "1234.50"),
        ("(12.00)", None, "-12.00"),
        ("12,00-", None, "-12.00"),
        ("-£5", None, "-5"),
        ("1,234,567", None, "1234567"),
        ("12,34,567.8", None, "1234567.8"),
        ("0.125", None, "0.125"),
        ("1234.567", None, "1234.567"),
        ("1.234", ",", "1234"),
        ("1.234", ".", "1.234"),
    ],
)
def test_amounts_are_read_as_people_write_them(text, decimal, expected):
    assert to_number(text, decimal) == Decimal(expected)


@pytest.mark.parametrize("text", ["", "abc", "1.2.3", "12,34.5,6", "31.01.2026", "INV-2041", None])
def test_what_is_no_amount_is_refused(text):
    with pytest.raises(ValueError, match="not a number"):
        to_number(text)


def test_money_rounds_half_up():
    assert format_number("1234.565", 2, ",") == "1.234,57"


@pytest.mark.parametrize(
    "text", ["2026-01-31", "31.01.2026", "1/31/2026", "31 Jan 2026", "January 31, 2026", "2026-01-31T08:00:00Z"]
)  # fmt: skip
def test_dates_are_read_as_people_write_them(text):
    assert to_date(text) == date(2026, 1, 31)


def test_text_that_can_be_read_two_ways_is_an_error_until_settled():
    for read, text in ((to_number, "1.234"), (to_number, "1,234"), (to_date, "01/02/2026")):
        with pytest.raises(AmbiguousError, match="two ways"):
            read(text)
    assert to_date("01/02/2026", day_first=True) == date(2026, 2, 1)
    assert to_date("2026-01-02", day_first=True) == date(2026, 1, 2)
    with pytest.raises(ValueError, match="not a date"):
        to_date("March 2026")
