from hardwon_plugins.rule_files.learner import rules_in as rules_in
from hardwon_plugins.rule_files.names import rule_files_among as rule_files_among
from hardwon_plugins.rule_files.passages import version_note as version_note
from hardwon_plugins.rule_files.verify import verify_instructions as verify_instructions
