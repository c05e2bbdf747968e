"""The copy of the dbt package that comes with the Python package."""

from pathlib import Path

from failloud.disk.files import Folder


def package_files(destination: str) -> dict[str, str]:
    """The dbt package's files, by the paths that they take under `destination`."""
    here = Path(__file__).parent.parent
    in_wheel, checkout = here / "dbt_package", here.parent.parent
    folder = Folder(in_wheel if in_wheel.is_dir() else checkout)
    paths = [path for top in ("dbt_project.yml", "macros", "models") for path in folder.walk(top)]
    return {f"{destination}/{path}": folder.read(path) for path in paths}
