from hardwon_plugins import (
    anchors as anchors,
    guards as guards,
    history as history,
    leads as leads,
    learners as learners,
    rule_files as rule_files,
    sessions as sessions,
    sharing as sharing,
    tools as tools,
    twins as twins,
    upkeep as upkeep,
)
