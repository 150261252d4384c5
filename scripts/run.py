"""Runs a command in the project's environment, which it first makes: python scripts/run.py esa demo

It needs only Python 3.11 and pip. It installs uv into .tools, and the project into .venv, without
the neural packages that Pyserini asks for. The tools for testing come only with other commands
than esa and tsa.
"""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
TOOLS = ROOT / ".tools"
GENSIM = "gensim>=4.4,<5"
PIP = [sys.executable, "-m", "pip", "--disable-pip-version-check"]


def main() -> int:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    uv = TOOLS / "bin" / ("uv.exe" if os.name == "nt" else "uv")
    if not uv.exists():
        install = [*PIP, "install", "--quiet", "--upgrade", "--target", str(TOOLS), "uv>=0.10,<1"]
        subprocess.run(install, check=True)
    environment = dict(os.environ)
    # A module's bytecode is kept when it is first imported, which spares compiling them all.
    for name in ("VIRTUAL_ENV", "PYTHONDONTWRITEBYTECODE"):
        environment.pop(name, None)
    # uv does not read pip's settings, and a mirror may be the only way out.
    asked = subprocess.run([*PIP, "config", "get", "global.index-url"], capture_output=True)
    mirror = os.environ.get("PIP_INDEX_URL") or asked.stdout.decode().strip()
    if mirror and "UV_INDEX_URL" not in environment:
        environment.setdefault("UV_DEFAULT_INDEX", mirror)
    run = [str(uv), "run", "--project", str(ROOT), "--python", sys.executable]
    if sys.argv[1] in ("esa", "tsa"):
        run += ["--no-dev", "--all-extras"]
    if sys.version_info >= (3, 14) and not any(ROOT.glob(".venv/**/gensim/test/test_data")):
        # Only its data files are read, so a wheel for another Python serves.
        install = [str(uv), "pip", "install", "--quiet", "--no-deps", "--python-version", "3.13"]
        subprocess.run([*run, *install, "--python", str(ROOT / ".venv"), GENSIM], env=environment)
    return subprocess.run([*run, *sys.argv[1:]], env=environment).returncode


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)
