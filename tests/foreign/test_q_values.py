"""Files that the real libraries wrote give those libraries' own Q-values."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import retrorise as rr

FIXTURES = Path(__file__).parent / "fixtures"
AGENTS = [
    *(path.parent for path in FIXTURES.glob("tensorforce/*/*/agent.json")),
    *FIXTURES.glob("sb3/*"),
    *FIXTURES.glob("cleanrl/*"),
]
NAMES = sorted(str(path.relative_to(FIXTURES)) for path in AGENTS if "recurrent" not in path.parts)


@pytest.mark.parametrize("name", NAMES)
def test_q_values_are_the_librarys_own(saved, name):
    expected = np.load(saved.joinpath(*Path(name).parts[:2], "expected.npz"))
    theirs = expected["q_values"]
    # A network that ignored its input would prove nothing about its first layers.
    assert np.ptp(theirs, axis=0).max() > 1e-3 * np.abs(theirs).max()
    ours = rr.load(saved / name).q_values(expected["observations"])
    rounding = 1e-5 * np.abs(theirs).max()  # of float32 sums, which a Q-value near 0 also carries
    np.testing.assert_allclose(ours, theirs, rtol=1e-4, atol=rounding)


def test_no_other_library_is_imported(saved):
    names = ["tensorforce/cartpole/numpy", "tensorforce/cartpole/hdf5", "sb3/space-invaders"]
    script = (
        "import sys\n"
        "sys.modules.update(tensorflow=None, stable_baselines3=None, cloudpickle=None)\n"
        "import retrorise as rr\n"
        "for path in sys.argv[1:-1]: rr.load(path)\n"
        "try: rr.load(sys.argv[-1])\n"
        "except rr.RetroriseError as error: print(error)"
    )
    paths = [saved / name for name in [*names, "tensorforce/cartpole/checkpoint"]]
    run = subprocess.run([sys.executable, "-c", script, *paths], capture_output=True, text=True)
    assert 'pip install ".[tensorforce]"' in run.stdout, run.stderr
