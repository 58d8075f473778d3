from hardwon._base.errors import UserNotice as UserNotice, ignore_warning as ignore_warning
from hardwon._base.hashes import short_hash as short_hash
from hardwon._base.lazy import lazy_names as lazy_names
from hardwon._base.text import as_text as as_text
from hardwon._base.time import after as after, now as now, seconds as seconds
from hardwon._base.value import Value as Value, replace as replace
from hardwon._change.listing import start_commit as start_commit
from hardwon._change.merging import Side as Side
from hardwon._change.model import printable_names as printable_names
from hardwon._change.reader import (
    commit_change as commit_change,
    commit_changes as commit_changes,
    edited_files as edited_files,
    pending_change as pending_change,
    planned_change as planned_change,
    present_code as present_code,
    range_change as range_change,
)
from hardwon._kernel import Kernel as Kernel
from hardwon._model.areas import area_words as area_words
from hardwon._model.findings import Action as Action
from hardwon._model.lifecycle import proposed as proposed
from hardwon._model.matching import (
    ancestors as ancestors,
    normalize_pattern as normalize_pattern,
    plain_globs as plain_globs,
)
from hardwon._model.record import (
    AGENT_WRITTEN as AGENT_WRITTEN,
    HUMAN_APPROVED as HUMAN_APPROVED,
    LOCAL as LOCAL,
    RULE_FILES as RULE_FILES,
    SHARED as SHARED,
    TIERS as TIERS,
    Cause as Cause,
    Withheld as Withheld,
    cause_of as cause_of,
    is_severe as is_severe,
)
from hardwon._model.redact_config import index_name as index_name
from hardwon._model.redact_record import (
    redact_guard as redact_guard,
    redact_record as redact_record,
    secret_kinds as secret_kinds,
)
from hardwon._model.results import Freshness as Freshness, Place as Place
from hardwon._model.schema import MAX_ID as MAX_ID
from hardwon._plugins.config import (
    DEFAULT_FAILURE_TTL as DEFAULT_FAILURE_TTL,
    OWN_FILES as OWN_FILES,
    TRIGGER_SPELLINGS as TRIGGER_SPELLINGS,
    Config as Config,
    ProviderEntry as ProviderEntry,
    load_config as load_config,
    parse_config as parse_config,
)
from hardwon._plugins.configured import (
    ConfiguredProvider as ConfiguredProvider,
    not_installed as not_installed,
)
from hardwon._plugins.discovery import (
    REQUIRED_ATTRIBUTES as REQUIRED_ATTRIBUTES,
    Plugins as Plugins,
    import_object as import_object,
    name_taken as name_taken,
)
from hardwon._plugins.handle import (
    ProviderHandle as ProviderHandle,
    as_external as as_external,
    expect_record as expect_record,
)
from hardwon._plugins.protocols import ROLES as ROLES
from hardwon._plugins.runner import (
    DEFAULT_TIMEOUT as DEFAULT_TIMEOUT,
    DeadlineError as DeadlineError,
    call_safely as call_safely,
    default_timeout as default_timeout,
    plugin_failed as plugin_failed,
)
from hardwon._plugins.settings import (
    redact_api_keys as redact_api_keys,
    redact_settings as redact_settings,
)
from hardwon._plugins.tools import (
    Arguments as Arguments,
    Reply as Reply,
    Result as Result,
    Strings as Strings,
    ToolSession as ToolSession,
    listed as listed,
)
from hardwon._plugins.trust import (
    Consent as Consent,
    consent_to as consent_to,
    read_trust as read_trust,
    settings_digest as settings_digest,
    write_trust as write_trust,
)
from hardwon._recall.budget import fit as fit, shortened as shortened
from hardwon._recall.candidates import Candidate as Candidate, Match as Match, Term as Term
from hardwon._recall.changed_code import recalled_change as recalled_change
from hardwon._recall.gate import EDITED as EDITED, Gate as Gate
from hardwon._recall.pipeline import Ranking as Ranking
from hardwon._recall.rank import NARROW_SCOPE as NARROW_SCOPE, narrowness as narrowness
from hardwon._recall.revision import Revision as Revision
from hardwon._recall.silence import best_fitting as best_fitting, fitting_by_text as fitting_by_text
from hardwon._recall.terms import symbols as symbols, terms as terms
from hardwon._recall.vocabulary import is_generic as is_generic
from hardwon._store.from_git import config_at as config_at, configs_until as configs_until
from hardwon._store.index import Index as Index
from hardwon._store.indexer import Indexer as Indexer
from hardwon._store.long_lived import long_lived_tips as long_lived_tips
from hardwon._store.mutes import MUTED as MUTED, read_mutes as read_mutes
from hardwon._store.unindexed import Unindexed as Unindexed
from hardwon._store.words import words as words
from hardwon._system.files import MEGABYTE as MEGABYTE, cached as cached, scan_folder as scan_folder
from hardwon._system.lock import Lock as Lock
from hardwon._system.markers import Markers as Markers
from hardwon._system.yaml import INVALID_YAML as INVALID_YAML
from hardwon._write.operations import new_record as new_record, save_once as save_once
