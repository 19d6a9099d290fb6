"""The error that a reply's body names. Many sites refuse with the status 200."""

import json
import re
from typing import Any

MAX_BODY = 20_000
ERROR_KEYS = (
    "errors", "error", "errormessage", "errormsg", "usererrors", "validationerrors",
    "fielderrors", "formerrors", "nonfielderrors", "exception", "exceptionmessage",
)  # fmt: skip
ERROR_CODE_KEYS = ("errorcode", "errcode", "errno")
SUCCESS_KEYS = ("success", "ok", "issuccess", "succeeded")
FAULT_KEYS = ("haserror", "haserrors", "iserror")
COUNT_KEYS = ("created", "updated", "deleted", "imported", "saved", "affected", "affectedrows")
OUTCOME_KEYS = ("status", "result")
# These may also be a record's own, or the answer to a question.
VERDICT_KEYS = ("valid", "isvalid", "saved", "status")
DONE_KEYS = ("saved", "stored", "sent", "status", "result", "d")  # ASP.NET answers under "d".
CODE_KEYS = ("code", "status", "statuscode")
REASON_KEYS = ("message", "msg", "errmsg")
NO_ERROR = ("false", "0", "none", "null", "ok", "success")
FAILED = ("error", "fail", "failed", "failure", "ko")
SHOUTED = re.compile(r"\s*(?:ERROR|Error):? +(\S.*)")
IN_XML = re.compile(
    r"<(?:status|result)>(?:error|fail\w*)</|<error>[^<]*[a-z]{3} \w|<\w+:Fault>", re.I
)


def complaint_in(text: str, content_type: str, *, is_refusal: bool) -> str:
    """With `is_refusal`, the status has said so already, and only the reason is sought."""
    if len(text) > MAX_BODY:
        return ""
    if "xml" in content_type and "html" not in content_type and IN_XML.search(text[:300]):
        return " ".join(re.sub(r"<[^>]*>", " ", text).split())[:400]
    if content_type.startswith("text/plain") and SHOUTED.fullmatch(text.strip()):
        return text.strip()[:400]
    try:
        body = json.loads(text)
    except ValueError:
        return ""
    for answer in _answers_in(body):
        said = _error_of(answer)
        if said or is_refusal or _says_no(answer):
            return " ".join(_texts_in(_reason_of(answer) or said or answer))[:400] or "no reason"
    return ""


def is_bare_no(text: str) -> bool:
    """Like `{"updated": 0}`, or `false`, which may also be a switch's new state."""
    try:
        body = json.loads(text) if len(text) < MAX_BODY else None
    except ValueError:
        return False
    short = [it for it in _answers_in(body) if "id" not in it and len(it) < 3]
    verdicts = [it[key] for it in short for key in DONE_KEYS if isinstance(it.get(key), bool)]
    verdicts += [it[key] for it in short for key in COUNT_KEYS if type(it.get(key)) is int]
    return body is False or (bool(verdicts) and not any(verdicts))


def _answers_in(body: Any) -> list[dict[str, Any]]:
    """The body, a batch of one call, or a GraphQL mutation's result. Keys are made plain."""
    is_batch = isinstance(body, list) and len(body) == 1 and isinstance(body[0], dict)
    if is_batch and body[0].keys() <= {"error", "errors", "result", "data"}:
        [body] = body
    if not isinstance(body, dict):
        return []
    data = body.get("data")
    results = list(data.values()) if isinstance(data, dict) and len(data) == 1 else []
    if body.keys() == {"d"}:
        results = [body["d"]]
    answers = [body, *(it for it in results if isinstance(it, dict) and "id" not in it)]
    return [{key.lower().replace("_", ""): part for key, part in it.items()} for it in answers]


def _error_of(answer: dict[str, Any]) -> Any:
    # A record may have an error message of its own, such as its last delivery's.
    keys = ERROR_KEYS[:2] if "id" in answer else ERROR_KEYS
    said = [answer[key] for key in keys if answer.get(key)]
    named = [it for it in said if str(it).lower() not in NO_ERROR]
    return next((it for it in named if _texts_in(it)), next(iter(named), None))


def _says_no(answer: dict[str, Any]) -> bool:
    if any(str(answer.get(key)).lower() in ("false", "0") for key in SUCCESS_KEYS):
        return True
    if any(answer.get(key) is True for key in FAULT_KEYS) and "id" not in answer:
        return True
    if str(answer.get("typename", "")).endswith("Error"):
        return True
    if "id" in answer or len(answer) > 4:  # It is a record.
        return False
    if any(str(answer.get(key)).lower() in FAILED for key in OUTCOME_KEYS):
        return True
    if any(_is_error_code(answer.get(key)) for key in ERROR_CODE_KEYS):
        return True
    is_all_it_says = answer in ({"valid": False}, {"isvalid": False})
    return is_all_it_says or (bool(_reason_of(answer)) and _is_marked_as_error(answer))


def _is_error_code(code: object) -> bool:
    """Some sites give a code on success too, such as 200 or 0000."""
    return bool(code) and not (str(code).lower() in NO_ERROR or re.fullmatch(r"0+|20\d", str(code)))


def _is_marked_as_error(answer: dict[str, Any]) -> bool:
    has_code = any(answer.get(key) in range(400, 600) for key in CODE_KEYS)
    is_denied = any(answer.get(key) is False for key in VERDICT_KEYS)
    return has_code or is_denied or answer.get("type") == "error"


def _reason_of(answer: dict[str, Any]) -> Any:
    return next((answer[key] for key in REASON_KEYS if answer.get(key)), None)


def _texts_in(value: object) -> list[str]:
    if isinstance(value, dict):
        return [text for part in value.values() for text in _texts_in(part)]
    if isinstance(value, list):
        return [text for part in value for text in _texts_in(part)]
    return [value] if isinstance(value, str) else []
