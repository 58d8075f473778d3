from hardwon_plugins.twins.finder import (
    find_twins as find_twins,
    twins_of_commit as twins_of_commit,
)
from hardwon_plugins.twins.unasked import for_agent as for_agent
