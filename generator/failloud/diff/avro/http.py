"""GET requests to a registry, with credentials from the environment."""

import base64
import json
import os
import re
import time
from http.client import HTTPException, HTTPResponse
from typing import Any
from urllib.error import HTTPError, URLError
from urllib.parse import urlsplit
from urllib.request import HTTPRedirectHandler, Request, build_opener

from failloud.core.errors import InputError
from failloud.disk.files import MAX_FILE_BYTES

TIMEOUT_SECONDS = 10.0
USER = "FAILLOUD_REGISTRY_USER"
PASSWORD = "FAILLOUD_REGISTRY_PASSWORD"
TOKEN = "FAILLOUD_REGISTRY_TOKEN"
CLUSTER = "FAILLOUD_REGISTRY_CLUSTER"
IDENTITY_POOL = "FAILLOUD_REGISTRY_IDENTITY_POOL"
_HEADERS = {CLUSTER: "target-sr-cluster", IDENTITY_POOL: "Confluent-Identity-Pool-Id"}
"""What Confluent Cloud wants beside a bearer token."""
_CREDENTIALS = f"set {USER} and {PASSWORD}, or {TOKEN}"
_CHECK_URL = "check that --registry is the root of the registry's REST API"
_ACCEPT = "application/vnd.schemaregistry.v1+json, application/json"


class Client:
    def __init__(self, url: str) -> None:
        self.url = _checked(url.strip())
        self._headers = {"Accept": _ACCEPT, **_authorization()}
        self._opener = build_opener(_SameOrigin)

    def get(self, path: str) -> Any:
        """The JSON at `path`, or None where the registry has nothing there."""
        request = Request(self.url + path, headers=self._headers)
        try:
            with self._opener.open(request, timeout=TIMEOUT_SECONDS) as response:
                return json.loads(self._body(response))
        except HTTPError as error:
            error.close()  # unread: a server's words could repeat the credentials
            if error.code == 404:
                return None
            raise self._refusal(error.code, path) from None
        except (OSError, HTTPException) as error:
            reason = error.reason if isinstance(error, URLError) else error
            if isinstance(reason, TimeoutError):
                reason = f"no answer within {TIMEOUT_SECONDS:g} seconds"
            elif isinstance(reason, HTTPException):
                reason = "its answer was cut short, or is not HTTP"
            help = "check the URL and the network; SSL_CERT_FILE names a private authority"
            raise InputError(f"cannot reach the registry {self.url}: {reason}", help=help) from None
        except (ValueError, RecursionError):
            raise self.unexpected(path) from None

    def unexpected(self, path: str) -> InputError:
        return InputError(f"{self.url}{path} does not answer as a registry does", help=_CHECK_URL)

    def _body(self, response: HTTPResponse) -> bytes:
        deadline = time.monotonic() + TIMEOUT_SECONDS  # the socket's own restarts at every byte
        body = bytearray()
        while chunk := response.read1(2**16):
            body += chunk
            if len(body) > MAX_FILE_BYTES:
                cause = f"the answer of {self.url} is over the limit of {MAX_FILE_BYTES >> 20} MB"
                raise InputError(cause, help=_CHECK_URL)
            if time.monotonic() > deadline:
                raise TimeoutError
        return bytes(body)

    def _refusal(self, status: int, path: str) -> InputError:
        help = "try again later" if status == 429 or status >= 500 else _CHECK_URL
        if status in (401, 403):
            is_known = "Authorization" in self._headers
            help = "check that the credentials may read the subject" if is_known else _CREDENTIALS
            if self._headers.get("Authorization", "").startswith("Bearer"):
                help += f"; Confluent Cloud also needs {CLUSTER} and {IDENTITY_POOL}"
        return InputError(f"the registry answered {self.url}{path} with HTTP {status}", help=help)


class _SameOrigin(HTTPRedirectHandler):
    """urllib would send the credentials on to wherever a redirect leads."""

    def redirect_request(self, req: Request, *args: Any) -> Request | None:
        response, *_, target = args
        if urlsplit(target)[:2] != urlsplit(req.full_url)[:2]:
            response.close()
            origin = f"{urlsplit(target).scheme}://{urlsplit(target).netloc.rpartition('@')[2]}"
            help = "if that is the registry, give its address to --registry"
            raise InputError(f"the registry redirects to another address, {origin}", help=help)
        return super().redirect_request(req, *args)


def _checked(url: str) -> str:
    # No message repeats the URL, which may hold a secret.
    if "@" in url:
        raise InputError("the registry's URL holds credentials", help=f"{_CREDENTIALS} instead")
    try:
        parts = urlsplit(url)
        is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_valid = False
    if not is_valid or re.search(r"[^!-~]|[?#]", url):
        help = "write it as https://HOST[:PORT][/PATH], with no query"
        raise InputError("the registry's URL is not an http or https address", help=help)
    return url.rstrip("/")


def _authorization() -> dict[str, str]:
    user, password, token = (os.environ.get(name, "").strip() for name in (USER, PASSWORD, TOKEN))
    if token and (user or password):
        raise InputError("two kinds of credentials are set for the registry", help=_CREDENTIALS)
    if bool(user) != bool(password):
        raise InputError(f"{PASSWORD if user else USER} is not set", help=_CREDENTIALS)
    if user:
        basic = base64.b64encode(os.fsencode(f"{user}:{password}")).decode()
        return {"Authorization": f"Basic {basic}"}
    if not token:
        return {}
    cloud = {header: text for name, header in _HEADERS.items() if (text := _token(name))}
    return {"Authorization": f"Bearer {_token(TOKEN)}", **cloud}


def _token(variable: str) -> str:
    text = os.environ.get(variable, "").strip()
    if re.search(r"[^!-~]", text):
        raise InputError(f"{variable} holds a space or a character that no token has")
    return text
