from django.db import models
from django.utils import timezone

from accounts.columns import JSONText
from accounts.workspaces import InWorkspace
from runs.models.run import Run

FOR_PEOPLE = ("approval", "input", "tool", "code", "interrupted")


class RunWait(InWorkspace):
    """Something that a run waits for: a person's answer, a time or a child run."""

    workspace_path = "run__workspace"

    class State(models.TextChoices):
        OPEN = "open"
        ANSWERED = "answered"
        EXPIRED = "expired"
        WITHDRAWN = "withdrawn"

    id = models.CharField(primary_key=True, max_length=40)
    run = models.ForeignKey(Run, on_delete=models.CASCADE, related_name="requests", db_index=False)
    path = models.TextField()
    label = models.TextField()
    kind = models.CharField(max_length=12)
    info = JSONText(null=True)
    form = JSONText(default=dict)  # See Context.open_request.
    state = models.CharField(max_length=10, choices=State, default=State.OPEN)
    answer = models.TextField(default="")  # Encrypted, since it may hold a secret.
    outcome = models.TextField(default="")  # The answer in a few words, for pages.
    answered_by = models.CharField(max_length=300, default="")
    answered_at = models.DateTimeField(null=True)
    taken = models.BooleanField(default=False)  # The run has gone on from it.
    created_at = models.DateTimeField(default=timezone.now)
    wake_at = models.DateTimeField()  # Its expiry, or a reminder before that.
    expires_at = models.DateTimeField()

    class Meta:
        db_table = "runs_request"
        indexes = (
            models.Index(fields=("run", "taken"), name="pending"),
            models.Index(fields=("state", "kind"), name="inbox"),
        )

    def __str__(self) -> str:
        return f"{self.kind} at {self.path}"

    def get_absolute_url(self) -> str:
        return f"/inbox/{self.id}/"

    @classmethod
    def of_line(cls, run: Run) -> "models.QuerySet[RunWait]":
        """Those of the run, its earlier tries and its retries."""
        return cls.objects.filter(run__workflow=run.workflow_id, run__key_seed=run.key_seed)

    @property
    def heading(self) -> str:
        """What the inbox calls it."""
        if self.kind == "tool" and not self.form.get("question"):
            return f'"{self.label}" waits for a tool\'s result'
        is_text = isinstance(self.info, str) and self.info.strip()
        text = self.form.get("question") or (self.info if is_text else "A question for you")
        return str(text).strip().partition("\n")[0][:300]

    @property
    def is_open(self) -> bool:
        return self.state == self.State.OPEN and self.expires_at > timezone.now()
