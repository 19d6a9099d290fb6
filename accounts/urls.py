from django.contrib.auth.views import LogoutView
from django.urls import path

from accounts.views import (
    connections,
    credentials,
    passwords,
    settings,
    sign_in,
    single_sign_on,
    team,
    variables,
    workspaces,
)

urlpatterns = [
    path("setup/", sign_in.setup, name="setup"),
    path("sign-in/", sign_in.SignIn.as_view(), name="sign_in"),
    path("sso/oidc/<provider_id>/login/", single_sign_on.start, name="openid_connect_login"),
    path(
        "sso/oidc/<provider_id>/login/callback/",
        single_sign_on.finish,
        name="openid_connect_callback",
    ),
    path("sign-out/", LogoutView.as_view(), name="sign_out"),
    path("credentials/", credentials.credential_list, name="credentials"),
    path("credentials/new/", credentials.edit_credential, name="new_credential"),
    path("credentials/connected/", connections.connected, name="connected"),
    path("credentials/<int:pk>/", credentials.edit_credential, name="edit_credential"),
    path("credentials/<int:pk>/delete/", credentials.delete_credential, name="delete_credential"),
    path("settings/", settings.settings_page, name="settings"),
    path("variables/", variables.variables_page, name="variables"),
    path("workspace/", workspaces.switch_workspace, name="switch_workspace"),
    path("settings/workspaces/", workspaces.workspaces_page, name="workspaces"),
    path("settings/team/", team.team, name="team"),
    path("settings/team/<int:pk>/", team.change_person, name="change_person"),
    path("settings/keys/", team.api_keys, name="api_keys"),
    path("settings/audit/", team.audit_log, name="audit_log"),
    path("password/", passwords.ChangePassword.as_view(), name="change_password"),
    path("password/forgot/", passwords.forgot_password, name="forgot_password"),
    path("password/<uidb64>/<token>/", passwords.ChoosePassword.as_view(), name="choose_password"),
]
