"""The `blockwright` command. Each command imports what it needs, so that all start quickly."""

import io
import json
import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from blockwright.cli.files import read_workflow, refuse

app = typer.Typer(
    help="Build, run and watch workflows.", no_args_is_help=True, pretty_exceptions_enable=False
)
apikey = typer.Typer(help="Keys for the REST API.", no_args_is_help=True)
credential = typer.Typer(help="Stored passwords and secrets.", no_args_is_help=True)
key = typer.Typer(help="The key that encrypts stored secrets.", no_args_is_help=True)
workspace = typer.Typer(help="Departments that share this installation.", no_args_is_help=True)
app.add_typer(workspace, name="workspace")
app.add_typer(key, name="key")
app.add_typer(apikey, name="apikey")
app.add_typer(credential, name="credential")
Url = Annotated[str, typer.Option(help="The installation's address.")]
ApiKey = Annotated[str, typer.Option(envvar="BLOCKWRIGHT_API_KEY", help="A builder's key.")]
InWorkspace = Annotated[
    str | None, typer.Option("--workspace", metavar="NAME", help="Default: the first workspace.")
]


@app.callback()
def _print_any_text() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def _prepare() -> None:
    from django.core.exceptions import ImproperlyConfigured
    from django.db import OperationalError

    from blockwright.startup import prepare

    try:
        prepare()
    except OperationalError as error:
        refuse(f"The database did not answer. Check DATABASE_URL and that it is running.\n{error}")
    except ImproperlyConfigured as error:
        refuse(str(error))
    except OSError as error:
        refuse(f"The data folder cannot be used: {error}. Choose another with BLOCKWRIGHT_HOME.")


def _enter(name: str | None) -> None:
    from accounts.workspace_names import find_workspace
    from accounts.workspaces import FIRST, Workspace, enter

    found = Workspace.objects.get(pk=FIRST) if name is None else find_workspace(name)
    if found is None:
        known = ", ".join(map(str, Workspace.objects.all()))
        refuse(f'There is no workspace named "{name}". These exist: {known}.')
    enter(found.pk)


@app.command()
def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: int = 8000,
    only: Annotated[Literal["web", "worker"] | None, typer.Option(help="Run one part.")] = None,
) -> None:
    """Start the web pages, a worker and the scheduler."""
    _prepare()
    from blockwright.cli.serve import serve

    serve(host, port, only)


@app.command()
def run(
    file: Path,
    parameter: Annotated[
        list[str] | None, typer.Option("-p", "--parameter", metavar="KEY=VALUE")
    ] = None,
    inputs: Annotated[str, typer.Option(metavar="JSON", help="All inputs as one object.")] = "{}",
    allow_host: Annotated[
        list[str] | None, typer.Option(metavar="HOST", help="A private host that it may reach.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print only the run object.")] = False,
    workspace: InWorkspace = None,
) -> None:
    """Run a workflow file to its end.

    Exits with 0 if it completed, 1 for any other end, 2 for a bad file or inputs, and 3 if it
    waits for a person.
    """
    loaded = read_workflow(file, show_notices=not as_json)
    if loaded is None:
        raise typer.Exit(2)
    _prepare()
    _enter(workspace)
    from blockwright.cli.run import given_inputs, run_file

    given = given_inputs(inputs, parameter or [])
    raise typer.Exit(run_file(file, loaded, given, allow_host or [], as_json=as_json))


@app.command()
def pull(folder: Path, url: Url, api_key: ApiKey) -> None:
    """Write each published workflow of the key's workspace as a YAML file."""
    from blockwright.cli.sync import pull

    pull(folder, url, api_key)


@app.command()
def push(
    folder: Path,
    url: Url,
    api_key: ApiKey,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what would change.")] = False,
) -> None:
    """Publish a folder's YAML files in place, all or none. An unchanged file makes no version."""
    from blockwright.cli.sync import push

    push(folder, url, api_key, dry_run=dry_run)


@app.command()
def validate(files: list[Path]) -> None:
    """Check workflow files, and list all their mistakes and notices."""
    valid = [file for file in files if read_workflow(file, to_stderr=False)]
    for file in valid:
        typer.echo(f"{file}: ok")
    raise typer.Exit(0 if len(valid) == len(files) else 2)


@app.command()
def convert(file: Path) -> None:
    """Print a Skyvern, Julep or CARL file as Blockwright's YAML."""
    loaded = read_workflow(file)
    if loaded is None:
        raise typer.Exit(2)
    sys.stdout.buffer.write(loaded.source.encode())


@app.command()
def schema() -> None:
    """Print the JSON Schema of workflow files, for code editors."""
    from blocks.workflows.schema import workflow_schema

    typer.echo(json.dumps(workflow_schema(), indent=2))


@app.command()
def doctor() -> None:
    """Check the database, broker, storage, browser, model and mail, and say how to mend each."""
    _prepare()
    from blockwright.cli.doctor import examine

    raise typer.Exit(0 if examine() else 1)


@app.command()
def backup(file: Path) -> None:
    """Write the database, the files and the keys to one ZIP. Keep it as safe as a password."""
    _prepare()
    from blockwright.cli.backup import back_up

    try:
        back_up(file)
    except OSError as error:
        refuse(f"The backup could not be written: {error}.")
    typer.echo(f"Wrote {file}.")


@app.command()
def restore(file: Path) -> None:
    """Fill an empty installation from a backup."""
    _prepare()
    from zipfile import BadZipFile

    from blockwright.cli.backup import restore

    try:
        restore(file)
    except (OSError, BadZipFile) as error:
        refuse(f"{file} could not be restored: {error}.")
    typer.echo("Restored. Schedules and unfinished runs go on when `blockwright serve` starts.")
    typer.echo("What was done or changed after the backup is forgotten, and may be done again.")
    typer.echo("To look first, with nothing running, start with `blockwright serve --only web`.")


@app.command("password-link")
def print_password_link(email: str) -> None:
    """Print a link with which that person chooses a new password."""
    _prepare()
    from accounts.installation import current_settings
    from accounts.models import User
    from accounts.passwords import password_link

    user = User.objects.filter(email=email.lower()).first()
    if user is None:
        refuse(f"No account has the email {email}.")
    typer.echo(password_link(user, current_settings()))


@workspace.command("create")
def create_workspace(name: str) -> None:
    """Add a workspace, with nothing in it."""
    _prepare()
    from accounts.audit import COMMAND_LINE
    from accounts.workspace_names import name_workspace
    from accounts.workspaces import Workspace

    try:
        name_workspace(Workspace(), name, COMMAND_LINE)
    except ValueError as error:
        refuse(str(error))
    typer.echo(f'Made the workspace "{name}".')


@apikey.command("create")
def create_api_key(name: str, workspace: InWorkspace = None) -> None:
    """Print a new admin key. It cannot be shown again."""
    _prepare()
    _enter(workspace)
    from accounts.api_keys import create_key

    typer.echo(create_key(name))


@credential.command("set")
def set_credential(name: str, workspace: InWorkspace = None) -> None:
    """Store {username, password, totp, sites}, {secret_value} or a connection's {type, …}, read
    as JSON. At a terminal it asks for a password or a secret."""
    _prepare()
    _enter(workspace)
    from accounts.audit import COMMAND_LINE, audit
    from accounts.connections import save_given

    try:
        given = _ask_for_credential() if sys.stdin.isatty() else json.load(sys.stdin.buffer)
        save_given(name, given, by_admin=True)
    except json.JSONDecodeError as error:
        refuse(f'That is not JSON like {{"username": "…", "password": "…"}}: {error}.')
    except ValueError as error:
        refuse(str(error))
    audit(COMMAND_LINE, "Saved the credential", name)
    typer.echo(f'Stored the credential "{name}".')


@key.command("rotate")
def rotate_key() -> None:
    """Make a new encryption key, and encrypt all that is stored with it."""
    _prepare()
    from blockwright.cli.keys import rotate

    rotate()


def _ask_for_credential() -> dict[str, str]:
    if not typer.confirm("Is it for signing in to a site?", default=True):
        return {"secret_value": typer.prompt("Secret", hide_input=True)}
    return {
        "username": typer.prompt("Username", default="", show_default=False),
        "password": typer.prompt("Password", hide_input=True),
        "totp": typer.prompt(
            "Two-factor setup key, if any", "", hide_input=True, show_default=False
        ),
        "sites": typer.prompt("Sites where it may be typed, if known", "", show_default=False),
    }
