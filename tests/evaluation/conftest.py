import pytest

from textnb import Model


@pytest.fixture
def model(tmp_path):
    with Model(tmp_path / "model.db") as opened:
        yield opened
