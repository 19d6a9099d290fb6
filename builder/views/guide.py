"""The guide's pages, from the manual's own files, so that they need no internet."""

import re
from pathlib import Path

import markdown2
from django.conf import settings
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import render

GUIDE = settings.ASSETS / "docs" / "guide"


def page(request: HttpRequest, name: str = "README") -> HttpResponse:
    text = _file(f"{name}.md").read_text(encoding="utf-8")
    html = markdown2.markdown(text, extras=["fenced-code-blocks", "highlightjs-lang", "tables"])
    html = re.sub(r'href="([\w-]+)\.md"', r'href="\1"', html)
    title = text.partition("\n")[0].removeprefix("# ")
    return render(request, "builder/guide.html", {"title": title, "html": html})


def image(request: HttpRequest, name: str) -> FileResponse:
    return FileResponse(_file(f"images/{name}.png").open("rb"))


def _file(name: str) -> Path:
    path: Path = GUIDE / name
    if not path.is_file():
        raise Http404("The guide has no such page.")
    return path
