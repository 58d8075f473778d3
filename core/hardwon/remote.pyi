from hardwon_plugins.sharing.providers.documents import (
    from_document as from_document,
    query_text as query_text,
    to_document as to_document,
)
from hardwon_plugins.sharing.providers.publisher import default_scope as default_scope
from hardwon_plugins.sharing.providers.service import (
    MissingError as MissingError,
    Service as Service,
    ServiceSettings as ServiceSettings,
)
