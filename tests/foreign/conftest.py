import lzma
import shutil
from pathlib import Path

import pytest

FIXTURES = Path(__file__).parent / "fixtures"


@pytest.fixture(scope="session")
def saved(tmp_path_factory):
    """The fixtures as their libraries wrote them. Do not change these: use `copy_of`."""
    root = shutil.copytree(FIXTURES, tmp_path_factory.mktemp("foreign") / "saved")
    for packed in root.rglob("*.xz"):
        packed.with_suffix("").write_bytes(lzma.decompress(packed.read_bytes()))
    return root


@pytest.fixture
def copy_of(saved, tmp_path):
    return lambda name: shutil.copytree(saved / name, tmp_path / Path(name).name)
