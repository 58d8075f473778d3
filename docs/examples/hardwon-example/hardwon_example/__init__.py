"""An example plugin: a provider over a SQL table, a learner and a renderer."""

from hardwon.plugin import hookimpl
from hardwon_example.checklist import ChecklistRenderer
from hardwon_example.sql import SqlProvider
from hardwon_example.tickets import TicketLearner


@hookimpl
def hardwon_providers():
    return [SqlProvider]


@hookimpl
def hardwon_learners():
    return [TicketLearner()]


@hookimpl
def hardwon_renderers():
    return [ChecklistRenderer()]
