import pytest

from tests.tools.images.stand_ins import StandIns


@pytest.fixture
def stand_ins(tmp_path):
    started = StandIns(tmp_path)
    yield started
    started.kill_all()
