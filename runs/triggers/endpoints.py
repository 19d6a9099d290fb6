"""What a form link or a webhook lets outsiders fill in, and what it fills in itself."""

from accounts.credentials import credential_names
from blocks.language.parameters import Parameter
from builder.models import Version
from runs.start import parameters_of


def open_to_outsiders(version: Version) -> list[Parameter]:
    """Whoever has an address may not choose a credential, nor set what forms do not offer."""
    return [it for it in parameters_of(version) if not it.hidden and it.type != "credential"]


def credentials_to_choose(version: Version) -> list[Parameter]:
    asked = (it for it in parameters_of(version) if it.type == "credential")
    return [it for it in asked if it.is_required and not it.default]


def fixed_inputs(version: Version, credentials: dict[str, str]) -> dict[str, str]:
    keys = (it.key for it in credentials_to_choose(version))
    return {key: credentials[key] for key in keys if key in credentials}


def obstacle_to_endpoint(version: Version, credentials: dict[str, str]) -> str:
    """Why nobody could start a run through it, if nobody could."""
    for parameter in credentials_to_choose(version):
        if credentials.get(parameter.key) not in credential_names():
            return f'Choose the credential that it uses for "{parameter.key}".'
    for parameter in parameters_of(version):
        is_needed = parameter.is_required and parameter.is_blank(parameter.default)
        if parameter.hidden and parameter.type != "credential" and is_needed:
            return f'"{parameter.key}" is required, but left off forms. Give it a default.'
    return ""
