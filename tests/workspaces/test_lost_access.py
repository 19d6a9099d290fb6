from django.contrib.auth import get_user_model
from django.http import HttpResponse
from django.test import RequestFactory

from accounts.middleware import WorkspaceMiddleware
from accounts.workspaces import FIRST, Workspace


def test_a_page_of_a_workspace_that_was_left_saves_nowhere(engine):
    left = Workspace.objects.create(name="HR")
    user = get_user_model()(email="bob@example.com")
    user.roles = {Workspace.objects.get(pk=FIRST): "builder"}

    def status_of(workspace_id):
        request = RequestFactory().post("/variables/", {"form-workspace": workspace_id})
        request.user, request.session = user, {}
        return WorkspaceMiddleware(lambda _: HttpResponse())(request).status_code

    assert (status_of(FIRST), status_of(left.pk)) == (200, 403)
