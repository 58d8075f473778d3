from hardwon_plugins.anchors.checks import (
    check_anchor as check_anchor,
    check_pattern as check_pattern,
)
from hardwon_plugins.anchors.failure_cards import (
    failure_defaults as failure_defaults,
    judge_failure as judge_failure,
)
from hardwon_plugins.anchors.fingerprint import add_fingerprints as add_fingerprints
from hardwon_plugins.anchors.places import with_places as with_places
from hardwon_plugins.anchors.removals import RemovalLog as RemovalLog
from hardwon_plugins.anchors.working_tree import WorkingTree as WorkingTree
