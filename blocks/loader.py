"""The one way in for a workflow file, whatever its format."""

import json
from dataclasses import dataclass
from typing import Any

from blocks.importers import formats
from blocks.language import yaml_io
from blocks.language.problems import Problem
from blocks.workflows.checks import check


@dataclass
class Loaded:
    document: Any  # The workflow in our format, or None if the text could not be read.
    source: str  # Its YAML: as it was given, unless it was translated.
    problems: list[Problem]

    @property
    def mistakes(self) -> list[Problem]:
        return [problem for problem in self.problems if problem.severity == "mistake"]

    @property
    def notices(self) -> list[Problem]:
        return [problem for problem in self.problems if problem.severity == "notice"]


def load(source: str) -> Loaded:
    """Read and check a workflow. This never raises: what is wrong is in `problems`."""
    try:
        documents = yaml_io.parse(source)
    except yaml_io.YamlError as error:
        return Loaded(None, source, [Problem(str(error), line=error.line)])
    parsed = documents[0] if documents else yaml_io.Parsed()
    if len(documents) > 1 or formats.holds_several(parsed.data):
        problem = Problem("The file holds several workflows. Save each in a file of its own.")
        return Loaded(None, source, [problem])
    if inner := formats.wrapped_source(parsed.data):
        return load(inner)
    if translated := formats.translate(parsed):
        document, problems = translated
        return Loaded(document, yaml_io.dump(document) if document else source, problems)
    return Loaded(parsed.data, source, check(parsed.data, parsed.lines))


def load_bytes(content: bytes) -> Loaded:
    """Read a workflow file, which is UTF-8 or, as YAML allows, UTF-16 or UTF-32."""
    try:
        return load(content.decode(json.detect_encoding(content)))
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        return Loaded(None, "", [Problem("This is not UTF-8 text. Save it as UTF-8.", line=line)])
