"""Public data sets by name. Their files live under the home folder once they are fetched."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from gecp.extensions.catalog import catalog
from gecp.system.home import home_folder


@dataclass(frozen=True)
class Dataset:
    lang: str
    url: str
    """Of a tar or zip archive."""
    files: Mapping[str, str | None]
    """The end of each member's path, with its SHA-256 if known. Several are parallel text."""
    licence: str
    citation: str
    restricted: bool = True
    """Whether the terms limit its use, so that the user must accept them."""
    metric: str | None = None
    """The metric that it is scored by, where that is not the language's."""

    def paths(self, name: str) -> list[Path]:
        return [home_folder() / "data" / name / PurePosixPath(member).name for member in self.files]

    def is_fetched(self, name: str) -> bool:
        return all(path.is_file() for path in self.paths(name))


def is_dataset(data: str | Path) -> bool:
    """Whether a DATA argument is a data set's name. A file of that name comes first."""
    return isinstance(data, str) and data in catalog().specs("dataset") and not Path(data).is_file()


def find_dataset(name: str) -> Dataset:
    dataset: Dataset = catalog().load("dataset", name)
    return dataset
