"""Where retrorise keeps things, and how it writes a file without risking the old one."""

import contextlib
import os
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from retrorise.errors import RetroriseError

PathLike = str | os.PathLike[str]

DRIVE = Path("/content/drive")

# A wheel carries the shipped agents inside the package, and a checkout has them under models/.
_PACKAGE = Path(__file__).resolve().parent
SHIPPED = (
    _PACKAGE / "pretrained"
    if (_PACKAGE / "pretrained").is_dir()
    else _PACKAGE.parents[1] / "models" / "pretrained"
)


def user_path(path: PathLike) -> Path:
    return Path(path).expanduser()


def home() -> Path | None:
    """The folder that outlives this environment: $RETRORISE_HOME, or Drive in Colab."""
    if chosen := os.environ.get("RETRORISE_HOME"):
        return user_path(chosen)
    if "COLAB_RELEASE_TAG" not in os.environ:
        return None
    if not (DRIVE / "MyDrive").is_dir():
        if "google.colab" not in sys.modules:  # only the notebook's own process can ask for access
            raise RetroriseError(
                "Google Drive is not mounted, so this work would vanish with the runtime. "
                f"In a cell, run: from google.colab import drive; drive.mount('{DRIVE}')"
            )
        sys.modules["google.colab"].drive.mount(str(DRIVE))
    return DRIVE / "MyDrive" / "retrorise"


def models_root() -> Path:
    """Where runs go by default. Anywhere inside the checkout, that is its own models/."""
    if lasting := home():
        return lasting / "models"
    here = Path.cwd()
    for depth, folder in enumerate([here, *here.parents]):
        if (folder / "models" / "pretrained").is_dir():
            return Path(*[".."] * depth, "models")
    return Path("models")


def shipped_runs() -> dict[str, Path]:
    return {file.parent.name: file.parent for file in sorted(SHIPPED.glob("*/agent.safetensors"))}


def writable(path: PathLike, *suffixes: str) -> Path:
    """Check that an output file can be written, before the work that fills it."""
    path = user_path(path)
    if suffixes and path.suffix.lower() not in suffixes:
        raise RetroriseError(f"Cannot write {path}: its name must end in {', '.join(suffixes)}.")
    if path.is_dir():
        raise RetroriseError(f"Cannot write {path}: it is a folder.")
    writable_folder(path.parent)
    return path


def writable_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise RetroriseError(f"Cannot write in {folder}: {error.strerror}.") from error


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft's path. The draft takes the place of `path` only once it is complete."""
    draft = path.with_name(f".draft-{path.name}")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
