"""Checks a request against Google's and Microsoft's own descriptions of their APIs.

Google's are its discovery documents. For Graph it is Microsoft's SDK, which is generated from
the OpenAPI description, and is only read here. scripts/install-test-services.sh fetches both.
"""

import json
import re
from functools import cache

from tests.support.daemon import TOOLS

GOOGLE = TOOLS / "api-descriptions/googleapiclient/discovery_cache/documents"
GRAPH = TOOLS / "api-descriptions/msgraph/generated"
TYPES = {"string": str, "boolean": bool, "integer": int, "number": (int, float), "any": object}

# What Microsoft's manual has and its SDK lacks: properties of the type Json, and these two.
JSON_PROPERTIES = {"values", "formulas", "numberFormat"}
CONFLICT = "@microsoft.graph.conflictBehavior"
RANGE_UPDATE = ("PATCH", "range_with_address")


@cache
def _discovery(api):
    document = json.loads((GOOGLE / f"{api}.json").read_text())

    def methods(resource):
        yield from resource.get("methods", {}).values()
        for inner in resource.get("resources", {}).values():
            yield from methods(inner)

    return document, list(methods(document))


def google_method(api, request):
    """The method's id, like drive.files.list, the values in its path, and its scopes."""
    document, methods = _discovery(api)
    for method in sorted(methods, key=lambda it: it["path"].count("{")):
        uploads = method.get("mediaUpload", {}).get("protocols", {}).values()
        for path in [
            f"/{document['servicePath']}{method['path']}",
            *(it["path"] for it in uploads),
        ]:
            found = re.fullmatch(re.sub(r"\{(\w+)\}", r"(?P<\1>[^/:]+)", path), request.path)
            if found and method["httpMethod"] == request.method:
                _check_google_call(document, method, request)
                return method["id"], found.groupdict(), method["scopes"]
    raise AssertionError(f"{api} has no {request.method} {request.path}")


def _check_google_call(document, method, request):
    known = document["parameters"] | method.get("parameters", {})
    for name, value in request.query.items():
        assert name in known, f"{method['id']} has no parameter {name}"
        choices = ["true", "false"] if known[name]["type"] == "boolean" else known[name].get("enum")
        assert value in (choices or [value]), f"{name} cannot be {value}"
        assert "maximum" not in known[name] or int(value) <= int(known[name]["maximum"])
    required = {
        name for name, it in known.items() if it.get("required") and it["location"] == "query"
    }
    assert required <= set(request.query)
    if "fields" in request.query:
        _check_mask(document, method["response"], request.query["fields"])
    if "json" in request.headers.get("Content-Type", ""):
        _check_google_value(document, method["request"], request.json)
    elif request.body:
        assert method["supportsMediaUpload"]


def _resolved(document, schema):
    return document["schemas"][schema["$ref"]] if "$ref" in schema else schema


def _check_google_value(document, schema, value):
    schema = _resolved(document, schema)
    if schema["type"] == "object":
        for name, part in value.items():
            assert name in schema["properties"], f"{schema['id']} has no {name}"
            _check_google_value(document, schema["properties"][name], part)
    elif schema["type"] == "array":
        assert isinstance(value, list)
        for item in value:
            _check_google_value(document, schema["items"], item)
    else:
        assert isinstance(value, TYPES[schema["type"]]), f"{value!r} is no {schema['type']}"
        assert value in schema.get("enum", [value])


def _check_mask(document, schema, mask):
    levels, here = [schema], schema
    for token in re.findall(r"\w+|[(),]", mask):
        if token == "(":
            levels.append(here)
        elif token == ")":
            levels.pop()
        elif token == ",":
            here = levels[-1]
        else:
            here = _resolved(document, here.get("items", here))["properties"][token]


def check_graph(request, path):
    """`path` is without the version, and has ids in place of any `:/name:`."""
    folder = GRAPH
    for part in re.sub(r"^/me\b", "/users/me", path).strip("/").split("/"):
        name = _snake(re.sub(r"\((\w+)=.*", r"_with_\1", part).strip("$"))
        folder /= name if name != "item" and (folder / name).is_dir() else "item"
        assert folder.is_dir(), f"Graph has no {path}"
    (source,) = (file.read_text() for file in folder.glob("*_request_builder.py"))
    is_update = (request.method, folder.name) == RANGE_UPDATE
    assert f"Method.{request.method}," in source or is_update, f"{path} takes no {request.method}"
    templates = " ".join(re.findall(r"\{\+baseurl\}[^\"']*\{\?([^}]*)\}", source))
    known = {*re.findall(r"[$\w]+", templates.replace("%24", "$")), "$skiptoken", "$deltatoken"}
    known |= (
        {"$select"} if folder.name == "range" else {CONFLICT} if folder.name == "content" else set()
    )
    assert set(request.query) <= known, f"{path} takes only {known}"
    if "$select" in request.query:
        model = re.search(r"async def get.*-> Optional\[(\w+?)(CollectionResponse)?\]", source)[1]
        properties = _properties("Message" if folder.name == "delta" else model, folder)
        assert set(request.query["$select"].split(",")) <= {*properties, *JSON_PROPERTIES}
    if "json" in request.headers.get("Content-Type", ""):
        body = re.search(rf"async def {request.method.lower()}\(self,body: (\w+)", source)
        _check_graph_value("WorkbookRange" if is_update else body[1], folder, request.json)


def _snake(name):
    return re.sub(r"(?<!^)([A-Z])", r"_\1", name).lower()


@cache
def _properties(model, folder):
    """How each is read, like get_str_value()."""
    own = folder / f"{_snake(model)}.py"
    source = (own if own.exists() else GRAPH / "models" / own.name).read_text()
    found = dict(re.findall(r'"([\w@.]+)": lambda n : setattr\(self, \'\w+\', n\.(.*)\),', source))
    base = re.search(rf"class {model}\((\w+)", source)[1]
    return found | ({} if base == "AdditionalDataHolder" else _properties(base, folder))


def _check_graph_value(model, folder, value):
    derived = value.get("@odata.type", "").rpartition(".")[2]
    properties = _properties(derived[0].upper() + derived[1:] if derived else model, folder)
    for name in (
        value.keys() - {CONFLICT} - (JSON_PROPERTIES if "workbook" in folder.parts else set())
    ):
        assert name in properties, f"{model} has no {name}"
        if inner := re.match(r"get_object_value\((\w+)", properties[name]):
            _check_graph_value(inner[1], folder, value[name])
        elif kind := {"get_str_value()": str, "get_int_value()": int, "get_bool_value()": bool}.get(
            properties[name]
        ):
            assert isinstance(value[name], kind)
