"""Remove each guard in turn, in a copy of the checkout, and see its test fail."""

import argparse
import sys

from tests.promises.guards import GUARDS
from tests.promises.guards.removal import verdicts_on


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.promises.guards", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="PROMISE", help="a number, such as 3, or one guard: 3.gate")
    names = set(parser.parse_args().names)
    if unknown := names - {name for guard in GUARDS for name in (str(guard.promise), str(guard))}:
        parser.error(f"guards.yaml has no {min(unknown)}")
    chosen = [guard for guard in GUARDS if not names or names & {str(guard.promise), str(guard)}]

    caught = 0
    for guard, verdict, why in verdicts_on(chosen):
        caught += verdict == "caught"
        print(f"{guard!s:<28}{verdict:<9}{why[:120]}", flush=True)
    print(f"{caught} of {len(chosen)} removals were caught.")
    sys.exit(caught < len(chosen))


if __name__ == "__main__":
    main()
