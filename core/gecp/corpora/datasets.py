"""Public data sets by name. Their files live under the home folder once they are fetched."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from gecp.extensions.catalog import catalog
from gecp.system.home import home_folder


@dataclass(frozen=True)
class Dataset:
    """A public data set that `gecp data get` can fetch. Register it in `gecp_datasets`.

    Example:
        ```python
        DEV = Dataset(
            lang="de",
            url="https://example.org/corpus.tar.gz",
            files={"dev.m2": None},
            licence="CC BY 4.0",
            citation="Author 2020. Title",
            restricted=False,
        )
        ```
    """

    lang: str
    url: str
    """The address of a tar or zip archive."""
    files: Mapping[str, str | None]
    """The end of each wanted member's path, with its SHA-256 if known. Several files are read as
    parallel text.
    """
    licence: str
    citation: str
    restricted: bool = True
    """Whether the terms limit its use, so that the user must accept them."""
    metric: str | None = None
    """The data set's official metric, if it differs from the language's."""

    def paths(self, name: str) -> list[Path]:
        """Locate the data set's files under the home folder.

        Args:
            name: The name under which the data set is registered.

        Returns:
            One path for each entry of `files`.
        """
        return [home_folder() / "data" / name / PurePosixPath(member).name for member in self.files]

    def is_fetched(self, name: str) -> bool:
        """Check whether the data set is on this machine.

        Args:
            name: The name under which the data set is registered.

        Returns:
            True if all its files exist.
        """
        return all(path.is_file() for path in self.paths(name))


def is_dataset(data: str | Path) -> bool:
    """Check whether a DATA argument names a data set. A file of that name takes precedence.

    Args:
        data: The argument.

    Returns:
        True if it is the name of a registered data set.

    Example:
        >>> is_dataset("my-pairs.tsv")
        False
    """
    return isinstance(data, str) and data in catalog().specs("dataset") and not Path(data).is_file()


def find_dataset(name: str) -> Dataset:
    dataset: Dataset = catalog().load("dataset", name)
    return dataset
