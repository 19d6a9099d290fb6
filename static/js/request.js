// A request to our own server, from a script.

export class SignedOut extends Error {}

/**
 * With a `body` it is a POST. With `block`, it is about that block of the draft, or its `field`.
 * @param {string} address
 * @param {{block?: string, field?: string, body?: BodyInit, seconds?: number, keepalive?: boolean}} options
 */
export async function ask(
  address,
  { block, field = "", body, seconds = 60, keepalive = false } = {},
) {
  // Read each time, because signing in again changes it.
  const token = document.cookie.match(/(?:^|; )blockwright_csrf=([^;]+)/)?.[1] ?? "";
  const reply = await fetch(
    block ? `${address}?${new URLSearchParams({ block, field })}` : address,
    {
      method: body ? "POST" : "GET",
      body,
      headers: {
        "HX-Request": "true",
        "X-CSRFToken": token,
        "X-Person": document.body.dataset.person ?? "",
        "X-Workspace": document.body.dataset.workspace ?? "",
      },
      signal: AbortSignal.timeout(seconds * 1000),
      keepalive,
    },
  );
  if (reply.status === 401 || reply.status === 403) throw new SignedOut();
  if (!reply.ok)
    throw Object.assign(new Error(`The server answered ${reply.status}.`), {
      status: reply.status,
    });
  return reply;
}
