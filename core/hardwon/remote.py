"""For providers that talk to a memory service: safe settings, a guarded client and one format.

This imports httpx and pydantic, so it is apart from `hardwon.plugin`.
"""

from hardwon._remote.documents import from_document, query_text, to_document
from hardwon._remote.service import MissingError, Service, ServiceSettings, default_scope

__all__ = [
    "MissingError",
    "Service",
    "ServiceSettings",
    "default_scope",
    "from_document",
    "query_text",
    "to_document",
]
