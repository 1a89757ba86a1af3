"""The training process that tests kill."""

import itertools
import os
import signal

import retrorise as rr


def train(task, folder, steps, settings, ready, die_in_write):
    if die_in_write:
        fatal, share = die_in_write
        writes = itertools.count(1)

        def torn_write(descriptor):
            if next(writes) == fatal:
                os.ftruncate(descriptor, int(share * os.fstat(descriptor).st_size))
                ready.set()
                os.kill(os.getpid(), signal.SIGKILL)

        os.fsync = torn_write
    done = []

    def report(progress):
        done.append(progress.steps)
        if progress.steps > done[0]:
            ready.set()

    rr.train(task, folder, steps=steps, progress=report, **settings)
