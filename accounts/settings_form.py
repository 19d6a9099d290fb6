"""The Settings page's fields, and how they become the settings that variables also give."""

import os
import re
from typing import Any, cast
from urllib.parse import quote, unquote

from django import forms

from accounts.forms import AsksAgainForm
from accounts.installation import read_settings, variable_for
from accounts.own_mail import mail_connections

SECURITY = {"smtp+tls": "STARTTLS", "smtps": "TLS from the start", "smtp": "None"}
PORTS = {"smtp+tls": 587, "smtps": 465, "smtp": 25}
PROVIDERS = {"openai": "OpenAI", "anthropic": "Anthropic", "google": "Google"}
MAIL_PRESETS = {
    "Microsoft 365": "smtp.office365.com",
    "Gmail": "smtp.gmail.com",
    "SendGrid": "smtp.sendgrid.net",
    "Mailgun": "smtp.mailgun.org",
}
MODEL_PRESETS = {"Ollama": "http://localhost:11434/v1", "LM Studio": "http://localhost:1234/v1"}
# Not `urlsplit`, which takes a password's # or / for the end of the host, and so would show it.
MAIL_URL = re.compile(
    r"(?P<security>smtp\+tls|smtps|smtp)://(?:(?P<username>[^:]*)(?::(?P<password>.*))?@)?"
    r"(?P<host>\[[^@]*\]|[^@:/]*)(?::(?P<port>[0-9]+))?/?"
)
MAIL_PARTS = ("host", "port", "security", "username", "password")
FIELDS_OF = {
    "smtp_url": tuple(f"mail_{part}" for part in MAIL_PARTS),
    "model": ("model_provider", "model"),
    "proxy": ("proxy", "proxy_username", "proxy_password"),
}
STORED = (
    "smtp_url mail_from mail_connection model model_url model_key allow_hosts proxy no_proxy "
    "retention_days oidc_url oidc_client_id oidc_client_secret"
).split()
# A stored secret is kept while its box is left empty and what it is for stays the same.
SECRETS = {
    "mail_password": ("mail_host", "mail_username"),
    "model_key": ("model_provider", "model_url"),
    "proxy_password": ("proxy", "proxy_username"),
    "oidc_client_secret": ("oidc_url", "oidc_client_id"),
}


def _secret(label: str) -> forms.CharField:
    widget = forms.PasswordInput({"autocomplete": "new-password"})
    return forms.CharField(label=label, strip=False, widget=widget)


class SettingsForm(AsksAgainForm):
    mail_host = forms.RegexField(
        r"^([\w.-]+|\[[0-9a-fA-F:]+\])$",
        strip=True,
        label="Mail server",
        error_messages={"invalid": "Give only its name, like smtp.example.com."},
    )
    mail_security = forms.ChoiceField(label="Encryption", choices=SECURITY)
    mail_port = forms.IntegerField(
        label="Port", min_value=1, max_value=65535, help_text="Empty: the usual one."
    )
    mail_username = forms.CharField(label="Username")
    mail_password = _secret("Password")
    mail_from = forms.CharField(label="Send mail as", help_text="Like workflows@example.com.")
    mail_connection = forms.ChoiceField(
        label="Or send through a connection",
        help_text="For Microsoft 365 and Gmail. Builders in its workspace can read what it sends, "
        "so it sends links to choose a password only where all of them are admins.",
    )

    model_provider = forms.ChoiceField(
        label="Provider", choices={"": "An OpenAI-compatible server", **PROVIDERS}
    )
    model = forms.CharField(label="Model", help_text="Its name at the provider.")
    model_url = forms.CharField(
        label="Model server", help_text="For a named provider, only if you use a gateway."
    )
    model_key = _secret("Model key")

    oidc_url = forms.RegexField(
        r"^https?://\S+$",
        strip=True,
        label="Issuer",
        help_text="For Microsoft Entra: https://login.microsoftonline.com/TENANT-ID/v2.0, with the "
        "optional claims email and xms_edov in its ID token.",
        error_messages={"invalid": "Give an address that starts with https://."},
    )
    oidc_client_id = forms.CharField(label="Client ID")
    oidc_client_secret = _secret("Client secret")

    allow_hosts = forms.CharField(
        label="Allowed hosts",
        help_text="Private hosts or ranges that workflows may reach, with commas between them, "
        "like erp.internal:8443, 10.1.0.0/16.",
    )
    proxy = forms.RegexField(
        r"^(http://)?([\w.-]+|\[[0-9a-fA-F:]+\]):[0-9]{1,5}/?$",
        strip=True,
        label="Proxy",
        help_text="If your company's network reaches the internet only through one.",
        error_messages={"invalid": "Give its name and port, like proxy.example.com:3128."},
    )
    proxy_username = forms.CharField(label="Username at the proxy")
    proxy_password = _secret("Password at the proxy")
    no_proxy = forms.CharField(
        label="Reach without the proxy",
        help_text="Domains, hosts or ranges, like example.com, 10.0.0.0/8.",
    )
    retention_days = forms.RegexField(
        r"^[1-9][0-9]{0,4}$",
        label="Delete runs after this many days",
        help_text="With their files and screenshots. Empty: keep them. Waiting runs always stay.",
        error_messages={"invalid": "Give a number of days, like 90."},
    )

    def __init__(self, sent: Any) -> None:
        self.stored = read_settings(*STORED)
        self.before = self.stored | _mail_fields(self.stored["smtp_url"])
        self.before |= _model_fields(self.stored["model"]) | _proxy_fields(self.stored["proxy"])
        super().__init__(sent, initial={k: it for k, it in self.before.items() if k not in SECRETS})
        self._offer_connections()
        for name, field in self.fields.items():
            field.required = False
            if name in SECRETS and self.before[name]:
                field.help_text = "One is stored. Leave this empty to keep it."
        for setting in _set_by_variables():
            for name in FIELDS_OF.get(setting, (setting,)):
                self.fields[name].disabled = True
                self.fields[name].help_text = f"Set by the variable {variable_for(setting)}."

    def _offer_connections(self) -> None:
        choices = {"": "None"} | mail_connections()
        if chosen := self.stored["mail_connection"]:
            choices.setdefault(chosen, f"{chosen.partition('/')[2]} (deleted)")
        cast(forms.ChoiceField, self.fields["mail_connection"]).choices = list(choices.items())

    def clean(self) -> dict[str, Any] | None:
        super().clean()
        given = self.cleaned_data
        if self.errors:
            return given
        for name, purpose in SECRETS.items():
            if not given[name] and all(given[it] == self.before[it] for it in purpose):
                given[name] = self.before[name]
        if given["mail_host"] and given["mail_username"] and not given["mail_password"]:
            self._ask_for("mail_password", "Enter the password for this server and username.")
        is_placed = given["model_provider"] or given["model_url"] or ":" in given["model"]
        if given["model"] and not is_placed:
            self._ask_for("model_url", "Give the server's address, or choose a provider.")
        for name in ("oidc_client_id", "oidc_client_secret") if given["oidc_url"] else ():
            if not given[name]:
                self._ask_for(name, "Single sign-on at this issuer needs it.")
        return given

    def _ask_for(self, name: str, message: str) -> None:
        """A section that was not touched never keeps the others from being saved."""
        section = name.partition("_")[0]
        is_touched = any(changed.startswith(section) for changed in self.changed_data)
        if is_touched and not self.fields[name].disabled:
            self.add_error(name, message)

    def changes(self) -> dict[str, str]:
        """The settings to store, for a valid form."""
        given = self.cleaned_data
        wanted = given | {"smtp_url": _mail_url(given), "model": _model_name(given)}
        wanted["proxy"] = _proxy_url(given)
        free = (name for name in STORED if name not in _set_by_variables())
        return {name: wanted[name] for name in free if wanted[name] != self.stored[name]}


def _set_by_variables() -> list[str]:
    return [name for name in STORED if os.environ.get(variable_for(name))]


def _mail_fields(url: str) -> dict[str, str]:
    found = MAIL_URL.fullmatch(url.strip())
    parts = found.groupdict("") if found else {"security": "smtp+tls"}
    return {f"mail_{part}": unquote(parts.get(part, "")) for part in MAIL_PARTS}


def _mail_url(given: dict[str, Any]) -> str:
    if not given["mail_host"]:
        return ""
    security, account = given["mail_security"] or "smtp+tls", ""
    if given["mail_username"]:
        account = f"{quote(given['mail_username'], '')}:{quote(given['mail_password'], '')}@"
    return f"{security}://{account}{given['mail_host']}:{given['mail_port'] or PORTS[security]}"


def _proxy_fields(url: str) -> dict[str, str]:
    account, _, place = url.strip().removeprefix("http://").rpartition("@")
    username, _, password = map(unquote, account.partition(":"))
    return {"proxy": place, "proxy_username": username, "proxy_password": password}


def _proxy_url(given: dict[str, Any]) -> str:
    place, account = given["proxy"].removeprefix("http://").rstrip("/"), ""
    if given["proxy_username"]:
        account = f"{quote(given['proxy_username'], '')}:{quote(given['proxy_password'], '')}@"
    return f"http://{account}{place}" if place else ""


def _model_fields(model: str) -> dict[str, str]:
    provider, _, name = model.partition(":")
    if provider in PROVIDERS and name:
        return {"model_provider": provider, "model": name}
    return {"model_provider": "", "model": model}


def _model_name(given: dict[str, Any]) -> str:
    provider, name = str(given["model_provider"]), str(given["model"])
    return f"{provider}:{name.removeprefix(f'{provider}:')}" if provider and name else name
