"""Runs biodivbert from a fresh clone, in an environment that it makes in `.venv`.

python run.py extract examples/beech-forest.txt    any biodivbert command
python run.py test                                 the tests; further arguments go to pytest
python run.py lint                                 ruff and mypy
"""

import hashlib
import os
import re
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")

CPU_TORCH = "torch==2.13.0+cpu"
CPU_TORCH_INDEX = "https://download.pytorch.org/whl/cpu"
TRAINING_COMMANDS = {"benchmark", "dataset", "evaluate", "finetune", "pretrain"}
TRAINING_OPTIONS = re.compile(r" --(?:exclude-dataset|release|backend[= ]torch|device[= ](?!cpu))|^fill-mask.* --model")


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("biodivbert needs Python 3.11 or later.")
    command = arguments[0] if arguments else "--help"
    if command == "test":
        install("[train,dev]", cpu_torch=True)
        return module("pytest", *arguments[1:], folder=ROOT)
    if command == "lint":
        install("[train,dev]", cpu_torch=True)
        checks = (["ruff", "check"], ["ruff", "format", "--check"], ["mypy"])
        return max(module(*check, folder=ROOT) for check in checks)
    install(extras_for(arguments))
    return module("biodivbert", *arguments)


def extras_for(arguments: list[str]) -> str:
    if not arguments or {"-h", "--help"} & set(arguments):
        return ""
    line = " ".join(arguments)
    extras = ["train"] if arguments[0] in TRAINING_COMMANDS or TRAINING_OPTIONS.search(line) else []
    extras += ["dask"] if " --scheduler" in line else []
    return f"[{','.join(extras)}]" if extras else ""


def install(extras: str, cpu_torch: bool = False) -> None:
    """Installs once for each set of extras, and again when the dependencies change or the checkout moves."""
    fingerprint = hashlib.sha256((ROOT / "setup.cfg").read_bytes() + f"{ROOT}{extras}".encode()).hexdigest()
    stamp = ENVIRONMENT / f"installed-{fingerprint[:16]}"
    if stamp.exists():
        return
    print(f"Installing biodivbert{extras} into {ENVIRONMENT}. This happens once.", file=sys.stderr)
    if not PYTHON.with_name("pip.exe" if os.name == "nt" else "pip").exists():
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    # Only on Linux does plain torch bring gigabytes of GPU libraries. Without a CPU build, it will have to do.
    if cpu_torch and sys.platform == "linux" and module("pip", "show", "torch", silent=True) != 0:
        for index in ([], ["--index-url", CPU_TORCH_INDEX]):
            if module("pip", "install", "--no-deps", *index, CPU_TORCH, silent=True) == 0:
                break
    if module("pip", "install", "--quiet", "--disable-pip-version-check", "-e", f".{extras}", folder=ROOT) != 0:
        sys.exit("The installation failed; pip's message is above.")
    stamp.touch()


def module(*arguments: str, folder: Path | None = None, silent: bool = False) -> int:
    return subprocess.run([PYTHON, "-m", *arguments], cwd=folder, capture_output=silent).returncode


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
