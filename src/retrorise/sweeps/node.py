"""The Ray actor: it runs a child in a scratch folder on its node, and hands over the saves."""

import tempfile
from pathlib import Path

from retrorise.sweeps.child import Child, News
from retrorise.sweeps.parcels import Packer, Parcel, deliver


class Host:
    def start(self, pickled_trial: bytes, cores: int, parcel: Parcel) -> None:
        self._scratch = tempfile.TemporaryDirectory(prefix="retrorise-run-")
        folder = Path(self._scratch.name)
        deliver(parcel, folder)
        self._packer = Packer(folder)
        self._packer.changes()  # the driver has these
        self._child = Child(pickled_trial, cores, folder)

    def news(self, stop: bool) -> tuple[News, Parcel]:
        news, parcel = self._child.news(stop), self._packer.changes()
        if news.ended:
            self._scratch.cleanup()
        return news, parcel
