"""Signs in with the JSON key of a Google service account."""

import time
from typing import Any


def signed_grant(key: Any, token_url: str, scope: str, acts_as: str = "") -> dict[str, str]:
    from google.auth import crypt, jwt

    now = int(time.time())
    claims = {"iss": key["client_email"], "aud": token_url, "scope": scope}
    claims |= {"iat": now, "exp": now + 3600} | ({"sub": acts_as} if acts_as else {})
    signer = crypt.RSASigner.from_service_account_info(key)  # type: ignore[no-untyped-call]
    assertion = jwt.encode(signer, claims).decode()  # type: ignore[no-untyped-call]
    return {"grant_type": "urn:ietf:params:oauth:grant-type:jwt-bearer", "assertion": assertion}
