from django.urls import path

from builder.views import describe, editor, filing, guide, library, together, versions

urlpatterns = [
    path("guide/", guide.page, name="guide"),
    path("guide/<slug:name>", guide.page, name="guide"),
    path("guide/images/<slug:name>.png", guide.image),
    path("workflows/new/", library.new_workflow, name="new_workflow"),
    path("workflows/revive/", library.revive_workflow, name="revive_workflow"),
    path("workflows/templates/", library.templates, name="templates"),
    path("workflows/import/", library.import_workflow, name="import_workflow"),
    path("workflows/<workflow_id>/", editor.editor, name="editor"),
    path("workflows/<workflow_id>/draft/", editor.draft, name="draft"),
    path("workflows/<workflow_id>/presence/", together.presence, name="presence"),
    path("workflows/<workflow_id>/history/", together.draft_history, name="draft_history"),
    path("workflows/<workflow_id>/describe/", describe.describe, name="describe"),
    path("workflows/<workflow_id>/export/", library.export_workflow, name="export_workflow"),
    path("workflows/<workflow_id>/filing/", filing.file_workflow, name="file_workflow"),
    path("workflows/<workflow_id>/publish/", versions.publish, name="publish"),
    path("workflows/<workflow_id>/versions/", versions.versions, name="versions"),
    path("workflows/<workflow_id>/versions/<int:number>/", versions.restore, name="restore"),
]
