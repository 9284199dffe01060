import argparse
import os
from pathlib import Path

from config.startup import load_django

PARTS = ("reads", "writes", "sizes", "commands", "imports", "upkeep")


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks.width", description="Times everything, large and small."
    )
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--only", default="", help="a regular expression that picks routes for reads and writes")
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument(
        "--folder",
        type=Path,
        default="/var/tmp/anchorgate-width",
        help="the large database is kept here; delete it after a change of schema or an interrupted fill",
    )
    options = parser.parse_args()
    options.folder.mkdir(exist_ok=True)
    for variable in [name for name in os.environ if name.startswith(("ANCHORGATE_", "DATABASE_"))]:
        del os.environ[variable]
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # Without cached bytecode every command would compile its imports.
    os.environ |= {"ANCHORGATE_HOME": str(options.folder), "ANCHORGATE_ALLOWED_HOSTS": "testserver"}
    load_django()
    from benchmarks.width.parts import Bench

    bench = Bench(options.folder, options.only, options.repeats)
    for part in options.parts:
        getattr(bench, part)()


main()
