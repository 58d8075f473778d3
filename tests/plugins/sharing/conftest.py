import pytest

from support import Repo
from support.sharing import extend


@pytest.fixture
def source(tmp_path, repo):
    """A repository with one lesson, which `repo` extends as org."""
    source = Repo.create(tmp_path / "source")
    source.lesson("cents", "Store money in integer cents.", tags=["python"], files=["pay/*"])
    source.commit()
    extend(repo, source)
    return source
