"""Builds the archive for agent and serverless platforms. It is too small for the binary, and so names a wheel."""

import argparse
import io
import re
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
MOST_BYTES = 3_000_000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--wheel-url", required=True, help="where the wheel for the platform is: https:// or file://")
    parser.add_argument("--sha256", required=True, help="the wheel's hash")
    parser.add_argument("--include", type=Path, action="append", default=[], help="one more file (repeatable)")
    parser.add_argument("--output", type=Path, default=ROOT / "dist/resect-skill.zip")
    arguments = parser.parse_args()
    if not re.fullmatch(r"(https|file)://[^\s#]*/resect-[^\s#/]+\.whl", arguments.wheel_url):
        parser.error("--wheel-url must be the https:// or file:// address of a wheel of resect")
    if not re.fullmatch(r"[0-9a-fA-F]{64}", arguments.sha256):
        parser.error("--sha256 must be 64 hexadecimal digits")
    if missing := [str(it) for it in arguments.include if not it.is_file()]:
        parser.error(f"--include takes files, and not {', '.join(missing)}")

    content, skill = io.BytesIO(), ROOT / "packaging/skill"
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for file in (skill / "SKILL.md", skill / "handler.py", ROOT / "LICENSE", *arguments.include):
            archive.write(file, file.name)
        requirement = f"resect @ {arguments.wheel_url} --hash=sha256:{arguments.sha256.lower()}\n"
        archive.writestr("requirements.txt", requirement)
    if content.tell() > MOST_BYTES:
        parser.exit(1, f"the archive has {content.tell():,} bytes, and some platforms take only {MOST_BYTES:,}\n")
    arguments.output.parent.mkdir(parents=True, exist_ok=True)
    arguments.output.write_bytes(content.getvalue())
    print(arguments.output)


if __name__ == "__main__":
    main()
