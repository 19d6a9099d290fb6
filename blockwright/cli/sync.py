"""`blockwright pull` and `push`. They need only the API, and no data folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from unicodedata import normalize

import httpx2
import typer

from blockwright.cli.files import read_workflow, refuse
from blockwright.client import ApiError, Client

ENDINGS = (".yaml", ".yml")


def pull(folder: Path, url: str, api_key: str) -> None:
    with _connected(url, api_key, "Nothing was written.") as client:
        typer.echo(f'From the workspace "{client.workspace()}" at {url}')
        sources = client.pull()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        present = {_key_of(path): path for path in _files_in(folder)}
        for key, source in sources.items():
            path = present.pop(key, None) or folder / Path(f"{key}.yaml").name
            content = source.encode()
            if path.exists() and path.read_bytes().replace(b"\r\n", b"\n") == content:
                typer.echo(f"{path}: unchanged")
            else:
                outcome = "replaced" if path.exists() else "written"
                path.write_bytes(content)
                typer.echo(f"{path}: {outcome}")
    except OSError as error:
        refuse(f"{error.filename} cannot be written: {error.strerror}.")
    for path in present.values():
        typer.echo(f"{path}: not published there, and left as it is")
    if not sources:
        typer.echo("The key's workspace has no published workflow.")


def push(folder: Path, url: str, api_key: str, *, dry_run: bool) -> None:
    paths = _files_in(folder) if folder.is_dir() else []
    if not paths:
        refuse(f"{folder} is not a folder with .yaml files in it.")
    keys = list(map(_key_of, paths))
    if twice := [path.name for path in paths if keys.count(_key_of(path)) > 1]:
        refuse(f"{' and '.join(twice)} would be the same workflow. Nothing was published.")
    loaded = [read_workflow(path, show_notices=False) for path in paths]
    sources = {key: it.source for key, it in zip(keys, loaded, strict=True) if it}
    if len(sources) < len(paths):
        refuse("Nothing was published.")
    with _connected(url, api_key, "Nothing was published.") as client:
        typer.echo(f'To the workspace "{client.workspace()}" at {url}')
        results = client.push(sources, dry_run)
    for path, result in zip(paths, results, strict=True):
        would = "would be " if dry_run and result["change"] != "unchanged" else ""
        typer.echo(f"{path}: {would}{result['change']}, version {result['version']}")
        for notice in result["notices"]:
            typer.echo(f"  {notice}")


def _files_in(folder: Path) -> list[Path]:
    found = (it for it in folder.iterdir() if it.suffix.lower() in ENDINGS and it.is_file())
    return sorted(it for it in found if not it.name.startswith("."))


def _key_of(path: Path) -> str:
    return normalize("NFC", path.stem)


@contextmanager
def _connected(url: str, api_key: str, if_refused: str) -> Iterator[Client]:
    try:
        yield Client(url, api_key)
    except ApiError as error:
        outcome = if_refused if error.status < 500 else "It is safe to try again."
        refuse(f"{url} answered {error.status}: {str(error.detail)[:2000]}\n{outcome}")
    except (httpx2.HTTPError, httpx2.InvalidURL, ValueError) as error:
        refuse(f"{url} gave no usable answer: {error}. Check --url. It is safe to try again.")
