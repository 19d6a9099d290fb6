"""A client for the REST API. Runs come back as the API's run objects."""

import time
import uuid
from pathlib import Path
from typing import Any

Run = dict[str, Any]
UNFINISHED = ("queued", "running", "paused")
LONGEST_POLL = 30


class ApiError(Exception):
    def __init__(self, status: int, detail: object) -> None:
        super().__init__(f"{status}: {detail}")
        self.status, self.detail = status, detail


class Client:
    def __init__(self, url: str, api_key: str) -> None:
        import httpx2  # Every command imports this module, and only programs need the client.

        self._http = httpx2.Client(
            base_url=f"{url.rstrip('/')}/v1",
            headers={"x-api-key": api_key},
            timeout=LONGEST_POLL * 2,
        )

    def publish(self, yaml_definition: str, workflow_id: str | None = None) -> dict[str, Any]:
        path = f"/workflows/{workflow_id}" if workflow_id else "/workflows"
        return self._call("POST", path, json={"yaml_definition": yaml_definition})

    def workspace(self) -> str:
        """The name of the key's workspace."""
        return str(self._call("GET", "/workspace")["name"])

    def pull(self) -> dict[str, str]:
        """The YAML of each published workflow, by its key."""
        return {it["key"]: it["yaml_definition"] for it in self._send("GET", "/pull")}

    def push(self, files: dict[str, str], dry_run: bool = False) -> list[dict[str, Any]]:
        """Publish what `pull` gives in place, all or none, and say what became of each."""
        listed = [{"key": key, "yaml_definition": source} for key, source in files.items()]
        return list(self._send("POST", "/push", json={"files": listed, "dry_run": dry_run}))

    def upload_file(self, path: str | Path) -> dict[str, Any]:
        """A file object, for a file parameter."""
        with Path(path).open("rb") as file:
            return self._call("POST", "/upload_file", files={"file": file})

    def run_workflow(
        self,
        workflow_id: str,
        parameters: dict[str, Any] | None = None,
        wait_for_completion: bool = False,
        *,
        timeout: float | None = None,
        webhook_url: str | None = None,
        idempotency_key: str | None = None,
    ) -> Run:
        body = {"workflow_id": workflow_id, "parameters": parameters, "webhook_url": webhook_url}
        headers = {"Idempotency-Key": idempotency_key or str(uuid.uuid4())}
        run = self._call("POST", "/run/workflows", json=body, headers=headers)
        return self.wait(run["run_id"], timeout) if wait_for_completion else run

    def wait(self, run_id: str, timeout: float | None = None) -> Run:
        """Until the run has ended, however long people take. Raises TimeoutError."""
        deadline = time.monotonic() + (float("inf") if timeout is None else timeout)
        while True:
            left = deadline - time.monotonic()
            run = self.get_run(run_id, wait=min(max(left, 0), LONGEST_POLL))
            if run["status"] not in UNFINISHED:
                return run
            if left <= 0:
                raise TimeoutError(f"The run {run_id} is still {run['status']}.")
            time.sleep(min(left, 1))  # A run that needs a person is reported at once.

    def get_run(self, run_id: str, wait: float = 0) -> Run:
        return self._call("GET", f"/runs/{run_id}", params={"wait": wait})

    def cancel_run(self, run_id: str) -> Run:
        return self._call("POST", f"/runs/{run_id}/cancel")

    def retry_run(self, run_id: str, items: dict[str, Any] | None = None) -> Run:
        """`items` has, by a failed item's path, the fields to change."""
        return self._call("POST", f"/runs/{run_id}/retry", json={"items": items or {}})

    def answer(self, run_id: str, request_id: str, **answer: Any) -> Run:
        return self._call("POST", f"/runs/{run_id}/requests/{request_id}", json=answer)

    def _call(self, method: str, path: str, **options: Any) -> dict[str, Any]:
        return dict(self._send(method, path, **options))

    def _send(self, method: str, path: str, **options: Any) -> Any:
        reply = self._http.request(method, path, **options)
        if not reply.is_success:
            is_ours = "json" in reply.headers.get("content-type", "")
            raise ApiError(reply.status_code, reply.json().get("detail") if is_ours else reply.text)
        return reply.json()
