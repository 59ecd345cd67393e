"""Run every module here that has a `measure()`, or the named ones, and print a Markdown table."""

import argparse
import importlib
import logging
import multiprocessing
import pkgutil
import sys

import benchmarks
from benchmarks.common import Result


def row(result: Result) -> str:
    bounds = {"≥": result.at_least, "≤": result.at_most}
    target = " ".join(f"{sign} {bound:.3g}" for sign, bound in bounds.items() if bound)
    verdict = f"{target}, {'met' if result.met else '**missed**'}" if target else ""
    cells = (result.measure, result.figures, f"{result.ratio:.2f}", verdict, result.source)
    return f"| {' | '.join(cells)} |"


def report(name: str) -> None:
    module = importlib.import_module(f"benchmarks.{name}")
    for result in getattr(module, "measure", list)():
        print(row(result), flush=True)


def main() -> None:
    found = [module.name for module in pkgutil.iter_modules(benchmarks.__path__)]
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME")
    names = parser.parse_args().names
    if unknown := set(names) - set(found):
        parser.error(f"no benchmark is named {', '.join(sorted(unknown))}")
    logging.disable(logging.WARNING)
    print("| Measure | Figures | Ratio | Target | Source |\n|---|---|---|---|---|")
    for name in names or found:
        # In its own process, or it would pay for collecting what the earlier ones left.
        process = multiprocessing.get_context("fork").Process(target=report, args=[name])
        process.start()
        process.join()
        if process.exitcode:
            sys.exit(f"The benchmark {name} failed.")


if __name__ == "__main__":
    main()
