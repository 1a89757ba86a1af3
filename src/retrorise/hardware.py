"""What this machine computes fastest with."""

import contextlib
import os
from collections.abc import Iterator

import torch


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def fast_bfloat16(device: torch.device) -> bool:
    """Whether bfloat16 has instructions of its own here. Emulated, it is many times slower."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    # The second check honours ONEDNN_MAX_CPU_ISA; alone, it would also accept emulation.
    return torch.cpu._is_avx512_bf16_supported() and torch.ops.mkldnn._is_mkldnn_bf16_supported()


def keep_freed_memory() -> None:
    """Stop the allocator from returning each batch's buffers, only to fault them in again.

    glibc keeps freed blocks up to the size of the largest that it has seen freed, at most 32 MB.
    """
    torch.empty(31 * 2**20, dtype=torch.uint8)


@contextlib.contextmanager
def at_most_threads(count: int) -> Iterator[None]:
    """Threads that share a core with an emulator, or a tiny network, only wait for each other."""
    before = torch.get_num_threads()
    torch.set_num_threads(max(1, min(count, before)))
    try:
        yield
    finally:
        torch.set_num_threads(before)
