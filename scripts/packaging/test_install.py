"""Installs resect outside the checkout in each way that is offered, and has each copy refactor the sample project.

Usage: test_install.py [wheel] [npm] [vsix] [skill] [cargo], after package.py; by default all. `cargo` builds HEAD anew.
"""

import hashlib
import json
import shutil
import sys
import tempfile
import venv
import zipfile
from pathlib import Path

from package import DIST, PROGRAM, ROOT, SCRIPTS, run


def pip(folder: Path, *arguments: str | Path) -> Path:
    venv.create(folder / "environment", with_pip=True)
    tools = folder / "environment" / SCRIPTS
    run(tools / "python", "-m", "pip", "install", "--quiet", "--no-index", *arguments)
    return tools


def wheel(folder: Path) -> Path:
    return pip(folder, next(DIST.glob("*.whl"))) / "resect"


def npm(folder: Path) -> Path:
    run("npm", "install", "--silent", "--no-audit", "--prefix", folder / "npm", next(DIST.glob("*.tgz")))
    return folder / "npm/node_modules/.bin" / ("resect.cmd" if PROGRAM.endswith(".exe") else "resect")


def vsix(folder: Path) -> Path:
    with zipfile.ZipFile(next(DIST.glob("*.vsix"))) as archive:
        entry = archive.getinfo(f"extension/server/{PROGRAM}")
        server = Path(archive.extract(entry, folder))
    # As VS Code does it.
    server.chmod(entry.external_attr >> 16)
    return server


def skill(folder: Path) -> Path:
    built, archive = next(DIST.glob("*.whl")), folder / "skill.zip"
    flags = ["--wheel-url", built.as_uri(), "--sha256", hashlib.sha256(built.read_bytes()).hexdigest()]
    run(sys.executable, ROOT / "scripts/packaging/package_skill.py", *flags, "--output", archive)
    shutil.unpack_archive(archive, folder)
    tools = pip(folder, "--require-hashes", "--requirement", folder / "requirements.txt")
    event = {"repo_path": "shop", "intent": "rename Cart.total to subtotal", "dry_run": True}
    body = run(tools / "python", "-c", f"import handler; print(handler.handler({event})['body'])", folder=folder)
    if "+    def subtotal(" not in json.loads(body).get("diff", ""):
        sys.exit(f"the handler answered {body}")
    return tools / "resect"


def cargo(folder: Path) -> Path:
    run("cargo", "install", "--locked", "--git", ROOT.as_uri(), "--root", folder, "resect", folder=folder)
    return folder / "bin/resect"


def main() -> None:
    ways = {it.__name__: it for it in (wheel, npm, vsix, skill, cargo)}
    for name in sys.argv[1:] or ways:
        with tempfile.TemporaryDirectory() as scratch:
            project = shutil.copytree(ROOT / "fixtures/shop", Path(scratch, "shop"))
            run(
                ways[name](Path(scratch)), "rename", "shop/cart.py", "Cart.total", "subtotal", "--write", folder=project
            )
            if "cart.subtotal()" not in (project / "shop/checkout.py").read_text():
                sys.exit(f"{name}: the caller was not renamed")
        print(f"{name}: ok")


if __name__ == "__main__":
    if sys.argv[1:] == ["--help"]:
        print(__doc__)
    else:
        main()
