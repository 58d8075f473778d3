from pathlib import Path

from hardwon_example import ChecklistRenderer, SqlProvider, TicketLearner

from hardwon.plugin import Workspace
from hardwon.testing import check_learner, check_provider, check_renderer


def test_provider(tmp_path):
    provider = SqlProvider(Workspace(tmp_path), SqlProvider.Settings(database="lessons.db"))
    check_provider(provider)
    provider.close()


def test_learner():
    check_learner(TicketLearner(), Path(__file__).with_name("tickets.csv"))


def test_renderer():
    check_renderer(ChecklistRenderer())
