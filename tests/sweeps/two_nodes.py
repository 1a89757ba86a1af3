"""A script: a sweep on a two-node Ray cluster that loses a node. It prints what it saw, as JSON.

Ray can report usage and probe cloud addresses, so this refuses any network beyond loopback.
"""

import contextlib
import json
import os
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil

import retrorise as rr

ADDRESS = "127.0.0.1:6379"
SWEEP = {
    "tasks": "frozen-lake",
    "seeds": 2,
    "minutes": 0.08,
    "episodes": 3,
    "settings": {"save_seconds": 0.3},
}
QUIET_AND_QUICK = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_health_check_initial_delay_ms": "0",
    "RAY_health_check_period_ms": "500",
}


def start_node(scratch, out, *options):
    """The node has a scratch folder of its own, and an empty disk where the sweep's folder is."""
    scratch.mkdir()
    hide = ["unshare", "--mount", "sh", "-c", 'mount -t tmpfs none "$0" && exec "$@"', out]
    ray = [sys.executable, "-m", "ray.scripts.scripts", "start", "--block", "--disable-usage-stats"]
    size = ["--node-ip-address=127.0.0.1", "--num-cpus=1", "--object-store-memory=100000000"]
    env = os.environ | QUIET_AND_QUICK | {"TMPDIR": str(scratch), "RAY_TMPDIR": "/dev/shm"}
    node = psutil.Popen([*hide, *ray, *size, *options], env=env, stdout=subprocess.PIPE, text=True)
    assert any("Ray runtime started" in line for line in node.stdout)
    return node


def kill(node):
    for process in [node, *node.children(recursive=True)]:
        with contextlib.suppress(psutil.NoSuchProcess):
            process.kill()


def main(root):
    assert [name for _, name in socket.if_nameindex() if psutil.net_if_stats()[name].isup] == ["lo"]
    (out := root / "out").mkdir()
    with contextlib.ExitStack() as nodes, ThreadPoolExecutor() as thread:
        head = start_node(root / "head", out, "--head", "--port=6379", "--include-dashboard=false")
        nodes.callback(kill, head)
        second = start_node(root / "second", out, f"--address={ADDRESS}")
        sweeping = thread.submit(rr.sweep, SWEEP, out, ray=ADDRESS, progress=False)
        while len(list(out.glob("*/agent.safetensors"))) < 2 and not sweeping.done():
            time.sleep(0.05)
        busy = [len(list(root.glob(f"{node}/retrorise-run-*"))) for node in ("head", "second")]
        kill(second)
        sweeping.result()
    usage = os.environ["RAY_USAGE_STATS_ENABLED"]
    print(json.dumps({"sweep": SWEEP, "busy": busy, "usage_stats": usage}))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
