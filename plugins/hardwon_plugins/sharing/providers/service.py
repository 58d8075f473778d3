"""An HTTP client for memory services that protects the API key and raises clear errors."""

import contextlib
import ipaddress
import itertools
import json
import os
import re
import ssl
import time
from collections.abc import Iterator
from typing import Any, TypeVar

import httpx
from pydantic import BaseModel, ConfigDict, ValidationError, field_validator
from pydantic.alias_generators import to_camel

from hardwon import ProviderError
from hardwon.kernel import MEGABYTE
from hardwon_plugins.sharing.providers.pacing import current_pacer, parse_retry_after
from hardwon_plugins.sharing.providers.writes import RefusedError

M = TypeVar("M", bound=BaseModel)

MAX_REPLY = 16 * MEGABYTE
_REQUEST_TIMEOUT = 30.0
# What services answer to a text that is too long. Mem0 passes on its embedder's error as 502.
_CONTENT_STATUSES = (400, 413, 422, 500, 502)
_CHECK_ENDPOINT = "check `endpoint` in the config"


class MissingError(ProviderError):
    """The service answered 404."""


class ServiceSettings(BaseModel):
    """The settings that every service has. A provider's `Settings` extends this.

    Attributes:
        endpoint: The base address.
        api_key_env: The environment variable that holds the key. Empty if none is needed.
        allow_insecure_http: Whether the key may travel in plain HTTP beyond this machine.
        timeout: The configured deadline, if any. The core fills it in.
    """

    model_config = ConfigDict(
        alias_generator=to_camel, populate_by_name=True, coerce_numbers_to_str=True
    )

    endpoint: str = ""
    api_key_env: str = ""
    allow_insecure_http: bool = False
    timeout: float | None = None

    def check_private(self, address: str) -> None:
        """Raise a ProviderError if others could read a key on its way to `address`."""
        url = httpx.URL(address)
        if url.scheme == "http" and not (_is_loopback(url.host) or self.allow_insecure_http):
            raise ProviderError(
                f"a key is not sent to {url.host} in plain HTTP; "
                "use https, or set `allowInsecureHttp: true`"
            )

    @field_validator("endpoint")
    @classmethod
    def _check_endpoint(cls, endpoint: str) -> str:
        with contextlib.suppress(httpx.InvalidURL, UnicodeError):
            url = httpx.URL(endpoint.strip())
            if url.userinfo or url.query or url.fragment:
                raise ValueError("may hold no user, password or query")
            if url.scheme in ("http", "https") and url.host and (url.port or 0) < 65536:
                return str(url).rstrip("/")
        raise ValueError("is not an address such as https://host or http://127.0.0.1:8888")

    @field_validator("api_key_env")
    @classmethod
    def _check_variable_name(cls, name: str) -> str:
        if not re.fullmatch(r"([A-Za-z_][A-Za-z0-9_]{0,63})?", name):
            raise ValueError("must be the name of an environment variable, not the key itself")
        return name


class Service(httpx.Client):
    """An httpx client, which a vendor's SDK can be given.

    It follows no redirect, and reads no reply past 16 MB or past the timeout. Anything but a
    success with JSON in it is a ProviderError, which never quotes the service. During a sync, it
    waits and sends a request again if the service is limiting requests.

    Attributes:
        key: The validated API key, for the provider to put in a header.
    """

    def __init__(self, settings: ServiceSettings) -> None:
        self._settings = settings
        self._seconds = settings.timeout or _REQUEST_TIMEOUT
        self.key = _read_key(settings.api_key_env)
        url = httpx.URL(settings.endpoint)
        local, encrypted = _is_loopback(url.host), url.scheme == "https"
        if self.key:
            settings.check_private(settings.endpoint)
        # Loading the certificates is slow, and plain HTTP has no use for them.
        tls = httpx.create_ssl_context() if encrypted else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        # A proxy from the environment would read a plain request, key and all.
        proxied = encrypted and not local
        super().__init__(base_url=url, timeout=self._seconds, verify=tls, trust_env=proxied)

    def send(self, request: httpx.Request, **_options: Any) -> httpx.Response:
        request.headers["Accept-Encoding"] = "identity"
        with self._translate_errors():
            reply, deadline = self._send_paced(request)
            with contextlib.closing(reply):
                self._check_status(reply)
                content = self._read(reply, deadline)
        try:
            json.loads(content if request.method != "DELETE" else content or "{}")
        except (ValueError, RecursionError):
            raise self._error("did not answer with JSON", _CHECK_ENDPOINT) from None
        headers = {"Content-Type": "application/json"}
        content = content or b"{}"
        return httpx.Response(reply.status_code, headers=headers, content=content, request=request)

    def expect(self, model: type[M], reply: object) -> M:
        """Parse a reply as a pydantic model. Raise a ProviderError if it has another shape."""
        try:
            return model.model_validate(reply)
        except ValidationError:
            raise self.misunderstood() from None

    def misunderstood(self) -> ProviderError:
        """Return the error to raise for a JSON reply of an unexpected shape."""
        remedy = f"{_CHECK_ENDPOINT}, and the service's version"
        return self._error("answered with JSON of the wrong shape", remedy)

    def _send_paced(self, request: httpx.Request) -> tuple[httpx.Response, float]:
        """Return the unread reply and the deadline for reading it, after any rate limit."""
        pacer = current_pacer.get()
        for retries in itertools.count():
            deadline = time.monotonic() + self._seconds
            reply = super().send(request, stream=True, follow_redirects=False)
            asked = _retry_after(reply)
            if not (reply.status_code == 429 or (reply.status_code == 503 and asked is not None)):
                break
            reply.close()
            if not (pacer and pacer.wait(asked, retries)):
                break
        return reply, deadline

    def _read(self, reply: httpx.Response, deadline: float) -> bytes:
        content = bytearray()
        for chunk in reply.iter_bytes():
            content += chunk
            if len(content) > MAX_REPLY:
                raise self._error("sent a reply larger than 16 MB", _CHECK_ENDPOINT)
            if time.monotonic() > deadline:
                raise httpx.ReadTimeout("the reply trickles")
        return bytes(content)

    def _check_status(self, reply: httpx.Response) -> None:
        status = reply.status_code
        if status == 404:
            raise MissingError(*self._error("answered 404", _CHECK_ENDPOINT).args)
        variable = self._settings.api_key_env or "a variable that `apiKeyEnv` names"
        if status in (401, 403):
            raise self._error(f"refused the key ({status})", f"put a valid one in {variable}")
        if status == 402:
            raise self._error("wants payment (402)", "check the account's credits")
        if status == 429:
            asked = _retry_after(reply)
            wait = f" for {asked:,.0f} s" if asked else ""
            raise self._error(f"is limiting requests (429){wait}", "wait, then try again")
        if status >= 400:
            what, remedy = f"refused the request ({status})", "check its log and its limits"
            if status >= 500:
                what, remedy = f"failed ({status})", "check its log, or try again later"
            if status in _CONTENT_STATUSES and reply.request.method != "GET":
                raise RefusedError(f"{self._settings.endpoint} {what}", remedy)
            raise self._error(what, remedy)
        if status >= 300:
            remedy = "set `endpoint` to the final address"
            raise self._error(f"redirects ({status}), and the key never follows", remedy)

    @contextlib.contextmanager
    def _translate_errors(self) -> Iterator[None]:
        try:
            yield
        except httpx.TimeoutException:
            remedy = "raise memoryProviders.timeout, or disable it"
            raise self._error(f"did not answer in time ({self._seconds:g} s)", remedy) from None
        except httpx.ConnectError as error:
            remedy = f"start the service, or {_CHECK_ENDPOINT}"
            raise self._error(f"cannot be reached ({error})", remedy) from None
        except httpx.HTTPError as error:  # Its message can quote what the other side sent.
            remedy = f"check its log, and {_CHECK_ENDPOINT}"
            raise self._error(f"broke off ({type(error).__name__})", remedy) from None

    def _error(self, what: str, remedy: str) -> ProviderError:
        return ProviderError(f"{self._settings.endpoint} {what}; {remedy}")


def _retry_after(reply: httpx.Response) -> float | None:
    return parse_retry_after(reply.headers.get("Retry-After", ""))


def _read_key(variable: str) -> str:
    key = os.environ.get(variable, "").strip() if variable else ""
    if variable and not key:
        raise ProviderError(f"{variable} is not set; export the key, or change `apiKeyEnv`")
    if not (key.isascii() and key.isprintable()):
        raise ProviderError(f"{variable} holds characters that no key has; export the key alone")
    return key


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
