"""The error that a reply with the status 200 names."""

import json

import pytest

from blocks.services.browser.replies import complaint_in, is_bare_no


def said(body, kind="application/json"):
    return complaint_in(body if isinstance(body, str) else json.dumps(body), kind, is_refusal=False)


@pytest.mark.parametrize(
    "body",
    [
        {"errors": [{"message": "Taken"}]},
        {"status": "error", "msg": "Taken"},
        {"result": "FAIL", "reason": "Taken"},
        {"IsSuccess": False, "Message": "Taken"},
        {"success": "false", "msg": "Taken"},
        {"status": False, "msg": "Taken"},
        {"valid": False, "message": "Taken"},
        {"statusCode": 409, "message": "Taken"},
        {"type": "error", "message": "Taken"},
        {"Error": 9999, "ErrorMessage": "Taken"},
        {"errorCode": "E17", "message": "Taken"},
        {"errcode": 40001, "errmsg": "Taken"},
        {"exception": "ValidationError: Taken"},
        {"d": {"Success": False, "Message": "Taken"}},
        {"hasError": True, "text": "Taken"},
        {"field_errors": {"name": ["Taken"]}},
        [{"error": {"json": {"message": "Taken"}}}],
        {"data": {"create": {"__typename": "ConflictError", "message": "Taken"}}},
        {"data": {"create": {"record": None, "userErrors": [{"message": "Taken"}]}}},
    ],
)
def test_json_names_its_error(body):
    assert "Taken" in said(body)


@pytest.mark.parametrize(
    "body",
    [
        {"errors": [], "error": None, "success": True},
        {"error": "false"},
        {"saved": False},
        {"code": 450},
        {"errcode": 0, "errmsg": "ok"},
        {"errorCode": "0000", "exception": None},
        {"id": 3, "exception": "Closed on holidays", "error_code": 7},
        {"id": 3, "status": False, "message": "Hello"},
        {"id": 3, "status": "failed", "error_message": "The last delivery bounced"},
        {"data": {"job": {"id": 3, "status": "failed"}}},
        [{"name": "Backup", "error": "Disk full"}],
        "not json",
    ],
)
def test_record_or_empty_error_is_no_complaint(body):
    assert said(body) == ""


def test_xml_and_plain_text():
    assert said("<r><status>error</status><why>Taken</why></r>", "text/xml") == "error Taken"
    assert said("<r><status>ok</status><error>0</error></r>", "text/xml") == ""
    assert said("<s:Fault><faultstring>Taken</faultstring></s:Fault>", "text/xml") == "Taken"
    assert said({"success": False, "message": "Taken"}, "text/html") == "Taken"
    assert said("ERROR: Taken", "text/plain") == "ERROR: Taken"
    assert said("Error 1\nError 2", "text/plain") == ""


def test_count_of_nought_is_a_no_and_an_update_in_place_of_creating_is_not():
    assert is_bare_no('{"updated": 0}')
    assert not is_bare_no('{"ok": true, "created": false}')
