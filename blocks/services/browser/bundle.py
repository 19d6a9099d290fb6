"""Joins the modules in `scripts/` into one script, so that users need no Node.

A page's security policy could refuse real modules, and they would load after its own scripts.
The modules keep to three forms, which the formatter writes one way: `import { a } from`,
`export` before a declaration, and `export * from`.
"""

import re
from functools import cache
from importlib.resources import files

IMPORT = re.compile(r'^import (\{[^}]*\}) from "\./([\w-]+)\.js";$', re.M)
EXPORT_ALL = re.compile(r'^export \* from "\./([\w-]+)\.js";$', re.M)
EXPORT = re.compile(r"^export ((?:async )?(?:function|const|class) (\w+))", re.M)
SCRIPT = """(() => {{
"use strict";
if (window.__blockwright) return;
const modules = {{}};
{}
Object.defineProperty(window, "__blockwright", {{ value: modules["index"] }});
}})()"""


@cache
def script() -> str:
    linked: dict[str, str] = {}
    _link("index", linked)
    return SCRIPT.format("\n".join(linked.values()))


def _link(name: str, linked: dict[str, str]) -> None:
    """Add a module to `linked`, after those that it imports."""
    if name in linked:
        return
    source = files(__package__).joinpath("scripts", f"{name}.js").read_text(encoding="utf-8")
    passed_on = EXPORT_ALL.findall(source)
    for other in [*(other for _, other in IMPORT.findall(source)), *passed_on]:
        _link(other, linked)
    exports = [export for _, export in EXPORT.findall(source)]
    exports += [f'...modules["{other}"]' for other in passed_on]
    body = IMPORT.sub(r'const \1 = modules["\2"];', source)
    body = EXPORT.sub(r"\1", EXPORT_ALL.sub("", body))
    linked[name] = (
        f'modules["{name}"] = (() => {{\n{body}\nreturn {{{", ".join(exports)}}};\n}})();'
    )
