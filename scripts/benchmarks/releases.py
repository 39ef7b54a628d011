"""The pinned releases that the benchmarks work on, installed once into .tools/releases."""

import json
import shutil
import subprocess
import venv
from collections.abc import Callable
from pathlib import Path

HOME = Path(__file__).resolve().parents[2] / ".tools/releases"


def installed(name: str, install: Callable[[Path], object]) -> Path:
    folder, mark = HOME / name, HOME / f"{name}.done"
    if not mark.exists():
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        install(folder)
        mark.touch()
    return folder


def environment(*packages: str) -> Path:
    def install(folder: Path) -> None:
        venv.create(folder, with_pip=True)
        subprocess.run([folder / "bin/pip", "install", "--quiet", "--disable-pip-version-check", *packages], check=True)

    return installed(f"environment-{packages[0]}", install)


def python_source(requirement: str) -> Path:
    """Its source release, which has the tests."""

    def install(folder: Path) -> None:
        flags = ["--quiet", "--disable-pip-version-check", "--no-deps", "--no-binary", requirement.split("==")[0]]
        subprocess.run([environment("pip") / "bin/pip", "download", *flags, requirement], cwd=folder, check=True)
        shutil.unpack_archive(next(folder.glob("*.tar.gz")), folder, filter="data")

    return next(it for it in installed(requirement, install).iterdir() if it.is_dir())


def node_modules(*packages: str) -> Path:
    command = ["npm", "install", "--silent", "--no-audit", "--no-fund", *packages, "--prefix"]
    return installed(f"npm-{packages[0]}", lambda it: subprocess.run([*command, it], check=True)) / "node_modules"


def typescript_source(packages: list[str], part: str, options: dict[str, object]) -> Path:
    """A project of the sources that the first of `packages` ships in its folder `part`."""
    modules = node_modules(*packages)

    def install(folder: Path) -> None:
        shutil.copytree(modules / packages[0].split("@")[0] / part, folder / part)
        (folder / "node_modules").symlink_to(modules)
        (folder / "package.json").write_text('{"type": "module"}')
        usual = {"strict": True, "noEmit": True, "skipLibCheck": True, "target": "es2022", "module": "preserve"}
        (folder / "tsconfig.json").write_text(json.dumps({"include": ["src"], "compilerOptions": usual | options}))

    return installed(packages[0], install)
