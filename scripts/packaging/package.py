"""Builds this platform's wheel, npm package and VS Code extension into dist/, all with one binary. It publishes nothing.

Usage: package.py [more arguments for `maturin build`]. It needs cargo, npm and Python 3.11.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
import venv
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
DIST, EXTENSION = ROOT / "dist", ROOT / "editors/vscode"
MATURIN = "maturin>=1.9,<2"
PROGRAM, SCRIPTS = ("resect.exe", "Scripts") if os.name == "nt" else ("resect", "bin")


def run(program: str | Path, *arguments: str | Path, folder: Path = ROOT) -> str:
    command = [shutil.which(program) or program, *arguments]
    return subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


def build_wheel(scratch: Path) -> Path:
    """Answers the binary that the wheel holds."""
    venv.create(scratch / "maturin", with_pip=True)
    tools = scratch / "maturin" / SCRIPTS
    run(tools / "python", "-m", "pip", "install", "--quiet", MATURIN)
    flags = ["--release", "--locked", *sys.argv[1:]]
    run(tools / "maturin", "build", "--out", DIST, *flags, folder=ROOT / "packaging/wheel")
    binary = scratch / PROGRAM
    with zipfile.ZipFile(next(DIST.glob("*.whl"))) as wheel:
        binary.write_bytes(wheel.read(next(it for it in wheel.namelist() if it.endswith(f"/scripts/{PROGRAM}"))))
    binary.chmod(0o755)
    return binary


def build_npm_package(binary: Path, crate: dict[str, str], platform: str) -> None:
    """Its command is the binary itself, so no Node starts in between."""
    folder = binary.with_name("npm")
    folder.mkdir()
    for file in (binary, ROOT / "LICENSE", ROOT / "README.md"):
        shutil.copy(file, folder)
    system, processor = platform.split("-")
    manifest = {key: crate[key] for key in ("name", "version", "description", "license")}
    own = {"bin": {"resect": PROGRAM}, "os": [system], "cpu": [processor]}
    (folder / "package.json").write_text(json.dumps(manifest | own, indent=2))
    packed = folder / run("npm", "pack", "--silent", folder=folder)
    shutil.move(packed, DIST / f"resect-{crate['version']}-{platform}.tgz")


def build_extension(binary: Path, crate: dict[str, str], platform: str) -> None:
    """In a copy, so that the tests' extension never holds an old server."""
    folder = binary.with_name("vscode")
    shutil.copytree(EXTENSION, folder, ignore=shutil.ignore_patterns("node_modules", "out", "server", "*.vsix"))
    (folder / "server").mkdir()
    shutil.copy(binary, folder / "server")
    run("npm", "ci", "--silent", "--no-audit", "--no-fund", folder=folder)
    run("npm", "run", "--silent", "package", "--", "--target", platform, folder=folder)
    shutil.move(folder / "resect.vsix", DIST / f"resect-{crate['version']}-{platform}.vsix")


def main() -> None:
    crate = tomllib.loads((ROOT / "Cargo.toml").read_text())["package"]
    platform = run("node", "--print", "process.platform + '-' + process.arch")
    shutil.rmtree(DIST, ignore_errors=True)
    with tempfile.TemporaryDirectory() as scratch:
        binary = build_wheel(Path(scratch))
        build_npm_package(binary, crate, platform)
        build_extension(binary, crate, platform)
    print(*sorted(DIST.iterdir()), sep="\n")


if __name__ == "__main__":
    if sys.argv[1:] == ["--help"]:
        print(__doc__)
    else:
        main()
