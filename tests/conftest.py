import pytest

from support import Workspace


@pytest.fixture
def workspace(tmp_path):
    made = Workspace(tmp_path / "work space")
    yield made
    made.close()
