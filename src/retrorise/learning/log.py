"""The record of a run's finished games."""

import numpy as np

COLUMNS = ("step", "seconds", "score", "length", "duration")
RECENT_GAMES = 100


class EpisodeLog:
    def __init__(self, rows: np.ndarray | None = None) -> None:
        self._rows = np.empty((0, len(COLUMNS))) if rows is None else rows
        self._count = len(self._rows)
        self._csv = bytearray(f"{','.join(COLUMNS)}\n".encode())
        self._rows_in_csv = 0

    def __len__(self) -> int:
        return self._count

    @property
    def rows(self) -> np.ndarray:
        return self._rows[: self._count]

    @property
    def recent_score(self) -> float | None:
        scores = self.rows[-RECENT_GAMES:, COLUMNS.index("score")]
        return float(scores.mean()) if len(scores) else None

    def extend(self, rows: np.ndarray) -> None:
        end = self._count + len(rows)
        if end > len(self._rows):
            self._rows = np.resize(self._rows, (2 * end, len(COLUMNS)))
        self._rows[self._count : end] = rows
        self._count = end

    def csv(self) -> bytes:
        """Only rows that are new since the last call are formatted."""
        new = self.rows[self._rows_in_csv :]
        self._csv += b"%d,%.3f,%.10g,%d,%.4f\n" * len(new) % tuple(new.ravel().tolist())
        self._rows_in_csv = self._count
        return bytes(self._csv)
