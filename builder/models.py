from django.db import models

from accounts.columns import JSONText, new_id
from accounts.workspaces import InWorkspace, Owned


def new_workflow_id() -> str:
    return new_id("wpid")


class Workflow(Owned):
    id = models.CharField(primary_key=True, max_length=40, default=new_workflow_id)
    title = models.CharField(max_length=255)
    draft = models.TextField()  # YAML. It may be incomplete, or not even valid.
    revision = models.PositiveIntegerField(default=0)  # Counts the changes to the draft.
    identified = JSONText(null=True)  # The draft with the ids of its parts: an `identity.Draft`.
    live = models.ForeignKey("Version", null=True, on_delete=models.SET_NULL, related_name="+")
    origin = models.TextField(default="")  # The file that `blockwright run` read it from.
    # Set when it is first published, and kept through renames: its file's name in a push, and
    # what other workflows start it by.
    key = models.CharField(max_length=200, default="")
    former_names = JSONText(default=list)  # Titles and keys by which a workflow may still start it.
    pushed_version = models.PositiveIntegerField(null=True)  # The number of the last.
    renamed_parameters = JSONText(default=list)  # [old, new], in the draft since the last version.
    folder = models.CharField(max_length=100, default="")
    owner = models.CharField(max_length=300, default="")  # Whom to ask about it.
    is_demo = models.BooleanField(default=False)
    run_count = models.PositiveIntegerField(default=0)
    test_count = models.PositiveIntegerField(default=0)
    created_at = models.DateTimeField(auto_now_add=True)
    modified_at = models.DateTimeField(auto_now=True)

    class Meta:
        constraints = (
            models.UniqueConstraint(
                fields=("key", "workspace"), condition=~models.Q(key=""), name="one_workflow_key"
            ),
        )

    def __str__(self) -> str:
        return self.title


class Version(InWorkspace):
    """A workflow as it was published or tested. It never changes."""

    workspace_path = "workflow__workspace"
    workflow = models.ForeignKey(Workflow, on_delete=models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField(null=True)  # None for a draft that was only tested.
    source = models.TextField()
    document = JSONText()  # Parsed, so that a run never parses YAML.
    block_ids = JSONText(default=dict)  # By label: a `Fingerprint` of the draft's block.
    created_by = models.CharField(max_length=300, default="")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = (models.UniqueConstraint(fields=("workflow", "number"), name="one_version"),)

    def __str__(self) -> str:
        return f"Version {self.number}" if self.number else "Draft"


class Snapshot(InWorkspace):
    """One person's change to a draft, for undo to take back; or their undo, for redo."""

    workspace_path = "workflow__workspace"
    workflow = models.ForeignKey(Workflow, on_delete=models.CASCADE, related_name="snapshots")
    by = models.CharField(max_length=300, default="")
    tab = models.CharField(max_length=64, default="")  # The browser tab that it was made in.
    is_redo = models.BooleanField(default=False)
    before = JSONText(default=dict)  # Both are an `identity.Draft`.
    after = JSONText(default=dict)
    typed_in = models.TextField(default="")  # The field whose typing it undoes, if any.
    created_at = models.DateTimeField(auto_now_add=True)


class Clash(InWorkspace):
    """Two people changed the same thing. It holds the draft both ways, also once it is settled."""

    workspace_path = "workflow__workspace"
    workflow = models.ForeignKey(Workflow, on_delete=models.CASCADE, related_name="clashes")
    by = models.CharField(max_length=300)  # Who came second.
    kept = JSONText()  # Both are an `identity.Draft`.
    other = JSONText()
    typed_in = models.TextField(default="")
    is_settled = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)


class Receipt(InWorkspace):
    """That a change was made, so that one sent again after a lost reply is not made twice."""

    workspace_path = "workflow__workspace"
    workflow = models.ForeignKey(Workflow, on_delete=models.CASCADE, related_name="receipts")
    change_id = models.CharField(max_length=64, db_index=True)
    made = models.TextField(default="")  # The block that it made, if any.
    created_at = models.DateTimeField(auto_now_add=True)


class Presence(InWorkspace):
    """A person who has the editor open."""

    workspace_path = "workflow__workspace"
    workflow = models.ForeignKey(Workflow, on_delete=models.CASCADE, related_name="presences")
    who = models.CharField(max_length=300)
    block = models.TextField(default="")  # The lasting id of the block that they have selected.
    seen_at = models.DateTimeField(auto_now=True)

    class Meta:
        constraints = (models.UniqueConstraint(fields=("workflow", "who"), name="one_presence"),)


class Pin(InWorkspace):
    """A result that tests use in place of running the block."""

    workspace_path = "workflow__workspace"
    workflow = models.ForeignKey(Workflow, on_delete=models.CASCADE, related_name="pins")
    block = models.TextField()  # Its lasting id.
    result = JSONText()  # {output, value}

    class Meta:
        constraints = (models.UniqueConstraint(fields=("workflow", "block"), name="one_pin"),)
