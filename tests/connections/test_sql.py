import sqlite3
from urllib.parse import quote, urlsplit

import psycopg
import pytest

from accounts.connections import AdminsOnlyError, connection_from, save_connection
from blocks.loader import load
from tests.blocks.one import block
from tests.support import mariadb
from tests.support.engine import eventually, source_of

TEXT = "O'Neil \\' ; DROP TABLE orders -- 100% :number 😀"


@pytest.fixture(scope="module")
def mysql():
    with mariadb.MariaDb() as server:
        yield f"mysql://ada:{quote(mariadb.PASSWORD)}@127.0.0.1:{server.port}/shop"


@pytest.fixture
def sqlite(tmp_path):
    sqlite3.connect(tmp_path / "shop #1.db").close()
    return f"sqlite:///{tmp_path}/shop #1.db"


class Shop:
    def __init__(self, engine, url):
        self.engine, self.url, self.kind = engine, url, url.partition(":")[0]
        engine.credential("reader", type="database", url=url)
        engine.credential("writer", type="database", url=url, read_only=False)
        self.write("DROP TABLE IF EXISTS orders")
        self.write(
            "CREATE TABLE orders (number varchar(20) PRIMARY KEY, total decimal(30,2), note text, day date)"
        )
        self.write(
            "INSERT INTO orders VALUES ('007', 10.10, 'a', '2026-01-31'), ('8', 2, NULL, NULL)"
        )

    def run(self, query, connection="reader", test=False, **fields):
        flow = [block("sql_query", connection=connection, query=query, **fields)]
        return self.engine.run(flow, test=test)

    def read(self, query, connection="reader", **values):
        run = self.run(query, connection, values=values)
        assert run.status == "completed", run
        return run.result

    def write(self, query, **values):
        return self.read(query, "writer", **values)

    def count(self):
        return self.read("SELECT count(*) AS n FROM orders")[0]["n"]


@pytest.fixture(params=["postgres", "mysql", "sqlite"])
def shop(request, engine):
    return Shop(engine, request.getfixturevalue(request.param))


def test_values_are_bound_and_decimals_are_exact(shop):
    total = "12.5" if shop.kind == "sqlite" else "12345678901234567890.10"
    insert = "INSERT INTO orders VALUES (:number, :total, :note, :day);  -- it's :done"
    assert shop.write(insert, number="9", total=total, note=TEXT, day="2026-02-01") == {
        "rows_changed": 1
    }

    rows = shop.read("SELECT *, ' :x 5%' AS note FROM orders WHERE note = :note", note=TEXT)
    exact = 12.5 if shop.kind == "sqlite" else total
    assert rows == [
        {"number": "9", "total": exact, "note": TEXT, "day": "2026-02-01", "note (2)": " :x 5%"}
    ]
    by_list = "SELECT number FROM orders WHERE number IN (:all) AND total = :total"
    assert shop.read(by_list, all=["007", "8"], total=10.1) == [{"number": "007"}]
    assert shop.read(by_list, all=[], total=10.1) == []
    assert len(shop.read("SELECT 1 FROM orders WHERE (number NOT IN :all)", all=[])) == 3
    assert shop.write("UPDATE orders SET note = 'a' WHERE number = '007'") == {"rows_changed": 1}


def test_the_database_refuses_a_write_that_looks_like_reading(shop):
    hidden = {"sqlite": ["WITH x AS (SELECT 1) DELETE FROM orders"]}.get(
        shop.kind, ["SELECT wipe()"]
    )
    if shop.kind == "postgresql":
        shop.write(
            "CREATE OR REPLACE FUNCTION wipe() RETURNS int AS $$ BEGIN DELETE FROM orders; RETURN 1; END $$ LANGUAGE plpgsql"
        )
        hidden.append("WITH x AS (DELETE FROM orders RETURNING *) SELECT * FROM x")
    if shop.kind == "mysql":
        shop.write("CREATE OR REPLACE FUNCTION wipe() RETURNS int RETURN 1")
        shop.write("CREATE OR REPLACE SEQUENCE numbers")
        hidden = ["SELECT NEXTVAL(numbers)"]

    for query in hidden:
        assert "is read-only. The database refused" in shop.run(query).failure_reason
        assert shop.run(query, "writer", test=True).artifacts("captured")
    assert "is read-only" in shop.run("DROP TABLE orders").failure_reason
    assert "several statements" in shop.run("SELECT 1; COMMIT; DELETE FROM orders").failure_reason
    assert shop.count() == 2


def test_a_test_run_reads_and_only_shows_a_write(shop):
    assert shop.run("SELECT count(*) AS n FROM orders", "writer", test=True).result == [{"n": 2}]
    run = shop.run("DELETE FROM orders WHERE number = :n", "writer", test=True, values={"n": "8"})
    assert run.artifacts("captured")[0].details["fields"]["Values"] == {"n": "8"}
    assert shop.count() == 2


def test_limits_fail_the_block_and_change_nothing(shop):
    slow = {
        "postgresql": "SELECT pg_sleep(30)",
        "mysql": "SELECT count(*) FROM seq_1_to_9000000000 WHERE seq % 7 = 9",
        "sqlite": "WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c) SELECT max(n) FROM c",
    }
    many = {
        "postgresql": "SELECT generate_series(1, 2000000000)",
        "mysql": "SELECT seq FROM seq_1_to_2000000000",
        "sqlite": "WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c) SELECT n FROM c",
    }
    assert "stopped after 0.2 seconds" in shop.run(slow[shop.kind], max_seconds=0.2).failure_reason
    assert "more than 10,000 rows" in shop.run(many[shop.kind]).failure_reason
    run = shop.run("DELETE FROM orders RETURNING number", "writer", max_rows=1)
    assert "more than 1 rows" in run.failure_reason
    assert shop.count() == 2


def test_mistakes_are_named(shop):
    assert "totl" in shop.run("SELECT totl FROM orders").failure_reason
    assert 'Did you mean "number"' in shop.run("SELECT :numbr", values={"number": 1}).failure_reason
    assert "within quotes" in shop.run("SELECT '%:n%'", values={"n": 1}).failure_reason
    twice = shop.run("INSERT INTO orders (number) VALUES ('8')", "writer")
    assert twice.status == "failed"
    assert "The database refused" in twice.failure_reason


def test_a_write_with_no_answer_is_put_to_a_person(engine, postgres):
    shop = Shop(engine, postgres)
    query = "INSERT INTO orders (number) SELECT 'slow' FROM pg_sleep(30)"
    run = engine.start([block("sql_query", connection="writer", query=query, max_retries=3)])
    end = "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE wait_event = 'PgSleep'"
    with psycopg.connect(postgres, autocommit=True) as admin:
        eventually(lambda: admin.execute(end).fetchall())

    assert run.wait().waiting_for[0]["kind"] == "interrupted"
    assert shop.count() == 2


def test_three_decimals_are_not_taken_for_thousands_nor_a_flag_for_text(engine, mysql):
    shop = Shop(engine, mysql)
    shop.write("ALTER TABLE orders ADD kg decimal(9,3) DEFAULT 1.5, ADD urgent bit(1) DEFAULT 0")
    flow = [
        block("sql_query", "q", connection="reader", query="SELECT kg, urgent FROM orders"),
        block("evaluate", "half", value="$ to_number(q[0].kg) * to_number('0,75')"),
        block("evaluate", value="{{ q[0].kg }} {{ half | format_number(3) }} {{ q[0].urgent }}"),
    ]
    assert engine.result(flow, decimal=",") == "1.500 1.125 0"


def test_postgres_keeps_its_casts_and_types(engine, postgres):
    query = r"SELECT :n::int + 1 AS n, ARRAY[1.10, 2] AS a, 'C:\' AS t, '\x01ff'::bytea AS b, 'NaN'::float AS f, '{{1,2}}'::int[] AS m"
    assert Shop(engine, postgres).read(query, n="4") == [
        {"n": 5, "a": ["1.10", "2"], "t": "C:\\", "b": "01ff", "f": "nan", "m": [[1, 2]]}
    ]


@pytest.mark.parametrize("server", ["postgres", "mysql"])
def test_the_network_guard_and_a_wrong_password(engine, request, server, web, monkeypatch):
    monkeypatch.setenv("BLOCKWRIGHT_PROXY", web.url)  # It is no proxy, and must not be needed.
    url = request.getfixturevalue(server)
    engine.credential("db", type="database", url=url.replace("@", "wrong@"))
    engine.credential("tls", type="database", url=f"{url}?sslmode=require")
    flow = [block("sql_query", connection="db", query="SELECT 1")]

    assert "private address" in engine.run(flow, allow="").failure_reason
    reason = engine.run(flow).failure_reason
    assert "password" in reason
    assert "wrong" not in reason
    assert "SSL" in engine.run([flow[0] | {"connection": "tls"}]).failure_reason


def test_addresses_and_queries_are_checked_before_any_run(engine, sqlite, tmp_path):
    for url in ("oracle://a@b/c", "postgresql://a@b/c?host=/tmp", "mysql://a:p#w@b/c", "sqlite:x"):
        with pytest.raises(ValueError, match=r"address|path"):
            connection_from({"type": "database", "url": url})
    with pytest.raises(AdminsOnlyError):
        save_connection("db", connection_from({"type": "database", "url": sqlite}), by_admin=False)
    flow = [block("sql_query", connection="db", query="SELECT 1 WHERE a = '{{ run.id }}'")]
    assert "Write :name" in str(load(source_of(flow)).problems)

    other = tmp_path / "other.db"
    assert Shop(engine, sqlite).run(f"ATTACH '{other}' AS o", "writer").status == "failed"
    assert not other.exists()


def test_a_date_that_the_database_may_misread_is_a_warning(engine, sqlite):
    shop = Shop(engine, sqlite)
    assert "03/11/2026" in str(shop.run("SELECT :day", values={"day": "03/11/2026"}).warnings)
    assert shop.run("SELECT :day", values={"day": "2026-11-03"}).warnings == []


def test_lengths_of_time_and_numbers_in_json_are_read_unchanged(engine, postgres, mysql):
    query = """SELECT ARRAY[interval '1 month', '-1 year', '36 hours', '1.5 seconds'] AS t,
        '[1.5, 12345678901234567890.12]'::jsonb AS j"""
    (row,) = Shop(engine, postgres).read(query)
    assert row["t"] == ["1 mon", "-1 years", "36:00:00", "00:00:01.500000"]
    assert row["j"] == [1.5, "12345678901234567890.12"]
    query = "SELECT CAST('-00:00:01.5' AS time(1)) AS t"
    assert Shop(engine, mysql).read(query) == [{"t": "-00:00:01.500000"}]


@pytest.mark.parametrize("server", ["postgres", "mysql"])
def test_a_write_that_is_rounded_is_a_warning(engine, request, server):
    shop = Shop(engine, request.getfixturevalue(server))
    shop.write("ALTER TABLE orders ADD qty int")

    def warnings(query, **values):
        run = shop.run(query, "writer", values=values)
        assert run.status == "completed", run
        return [it["text"] for it in run.warnings]

    insert = "INSERT INTO orders(number, note, Qty, total) VALUES (:n, concat('a,', 'b'), :q, :t)"
    assert warnings(insert, n="1.5", q=2.0, t=0.1 + 0.2) == []
    assert warnings(insert, n="2", q=2.5, t="1.005") == [
        'The database has rounded 2.5: "qty" holds only whole numbers.',
        'The database has rounded 1.005: "total" holds only 2 decimal places.',
    ]
    assert warnings("UPDATE orders SET note = :q WHERE qty = :q", q=2.5) == []
    assert len(warnings("UPDATE orders SET note = 'a', qty = :q WHERE qty = 3", q=0.5)) == 1
    if server == "mysql":
        assert "'day'" in warnings("UPDATE orders SET day = :d", d="2026-01-01 10:00")[0]


def test_a_written_date_is_read_in_the_workflows_way_only_for_a_date_column(shop):
    def run(query, day, **settings):
        flow = [block("sql_query", connection="writer", query=query, values={"d": day})]
        return shop.engine.run(source_of(flow, **settings))

    def stored():
        return shop.read("SELECT note, day FROM orders WHERE number = '9'")

    insert = "INSERT INTO orders VALUES ('9', 1, :d, :d)"
    assert "can be read two ways" in run(insert, "03/04/2026").failure_reason
    assert stored() == []
    assert not run(insert, "03/04/2026", day_first=True).warnings
    assert stored() == [{"note": "03/04/2026", "day": "2026-04-03"}]
    run("UPDATE orders SET day = :d WHERE number = '9'", "05.06.26", day_first=False)
    assert not run("UPDATE orders SET note = :d", "01/02/2026").warnings
    assert stored() == [{"note": "01/02/2026", "day": "2026-05-06"}]
    if shop.kind == "postgresql":
        found = run("SELECT number FROM orders WHERE day = :d", "06/05/2026", day_first=True)
        assert found.result == [{"number": "9"}]
    gone = run("DELETE FROM orders WHERE day IN :d", ["06/05/2026", "31/01/2026"], day_first=True)
    assert gone.result == {"rows_changed": 2}


@pytest.mark.parametrize("server", ["postgres", "mysql"])
def test_a_server_that_refuses_is_not_said_to_be_down(engine, request, server):
    url = urlsplit(request.getfixturevalue(server))._replace(path="/other").geturl()
    engine.credential("db", type="database", url=url)
    run = engine.run([block("sql_query", connection="db", query="SELECT 1")])
    assert "could not be used: " in run.failure_reason
