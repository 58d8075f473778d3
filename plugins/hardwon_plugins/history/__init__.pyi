from hardwon_plugins.history.edits import commits_for_edits as commits_for_edits
from hardwon_plugins.history.indexer import CommitIndexer as CommitIndexer
from hardwon_plugins.history.learning.reading import learn_from_history as learn_from_history
from hardwon_plugins.history.replay import replay_history as replay_history
from hardwon_plugins.history.search import Commits as Commits
from hardwon_plugins.history.undone import undone_fixes as undone_fixes
