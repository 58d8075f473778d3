from hardwon_plugins.guards.check import check_guards as check_guards
from hardwon_plugins.guards.checkup import diagnose_guards as diagnose_guards
from hardwon_plugins.guards.kind_registry import report_broken_guards as report_broken_guards
from hardwon_plugins.guards.options import takes_guards as takes_guards
from hardwon_plugins.guards.proof_text import (
    proof_items as proof_items,
    try_for_agent as try_for_agent,
)
from hardwon_plugins.guards.prove import prove_guards as prove_guards
from hardwon_plugins.guards.replay import (
    replay_guards as replay_guards,
    todays_matches as todays_matches,
)
from hardwon_plugins.guards.tally import read_counts as read_counts
from hardwon_plugins.guards.validation import validate_guards as validate_guards
