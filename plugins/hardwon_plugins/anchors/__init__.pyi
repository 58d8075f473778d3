from hardwon_plugins.anchors.failure_cards import (
    failure_defaults as failure_defaults,
    judge_failure as judge_failure,
)
from hardwon_plugins.anchors.places import with_places as with_places
