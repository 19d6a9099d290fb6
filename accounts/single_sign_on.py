"""OpenID Connect. The provider says who someone is; only an invitation lets them in."""

from typing import Any, NoReturn

from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.models import SocialApp
from django.contrib import messages
from django.contrib.auth import login
from django.http import HttpRequest
from django.shortcuts import redirect
from django.utils.http import url_has_allowed_host_and_scheme

from accounts.installation import read_settings
from accounts.models import User

PROVIDER = "company"
NOT_INVITED = "No account here has that verified email. Ask an admin to invite you."
NO_CLAIM = (
    "Microsoft did not say whether your email is verified. Ask an admin to add the optional "
    "claims email and xms_edov to the ID token of this app's registration."
)


def is_set_up() -> bool:
    return bool(read_settings("oidc_url")["oidc_url"])


class InvitedOnly(DefaultSocialAccountAdapter):  # type: ignore[misc]
    def list_apps(self, request: HttpRequest, *_: Any, **__: Any) -> list[SocialApp]:
        given = read_settings("oidc_url", "oidc_client_id", "oidc_client_secret")
        app = SocialApp(
            provider="openid_connect",
            provider_id=PROVIDER,
            name="Single sign-on",
            client_id=given["oidc_client_id"],
            secret=given["oidc_client_secret"],
            settings={"server_url": given["oidc_url"].rstrip("/"), "oauth_pkce_enabled": True},
        )
        return [app] if given["oidc_url"] else []

    def pre_social_login(self, request: HttpRequest, sociallogin: Any) -> NoReturn:
        verified = [it.email.lower() for it in sociallogin.email_addresses if it.verified]
        # Entra has no email_verified. A tenant's admin can give a user any email, so only this
        # claim, that the tenant owns the email's domain, makes it an identity.
        claims = sociallogin.account.extra_data.get("id_token", {})
        if str(claims.get("xms_edov")).lower() in ("true", "1"):
            verified.append(str(claims.get("email", "")).lower())
        user = User.objects.filter(email__in=verified, is_active=True).first()
        if user is None:
            lacks_claim = "tid" in claims and not {"email", "xms_edov"} <= claims.keys()
            _refuse(request, NO_CLAIM if lacks_claim else NOT_INVITED)
        login(request, user)
        wanted = sociallogin.state.get("next") or ""
        is_ours = url_has_allowed_host_and_scheme(wanted, None)
        raise ImmediateHttpResponse(redirect(wanted if is_ours else "home"))

    def on_authentication_error(self, request: HttpRequest, *_: Any, **__: Any) -> NoReturn:
        _refuse(request, "Single sign-on did not work. Try again, or use your password.")


def _refuse(request: HttpRequest, message: str) -> NoReturn:
    messages.error(request, message)
    raise ImmediateHttpResponse(redirect("sign_in"))
