"""How many secrets are masked, and how many texts that only look as if they held one are changed.

python -m benchmarks.masking SECRETS LOOKALIKES [--show]

Both files are JSON Lines. Each row has a `text` and a `kind`, and a row of SECRETS also has the `secret` in that text.
"""

import argparse
from pathlib import Path

from benchmarks.examples import rows
from seconded_client.masking import MASK, mask

# A secret counts as masked only if no run of this many of its characters is left.
PIECE = 6


def is_left(secret: str, text: str, masked: str) -> bool:
    """A piece that the text also has elsewhere gives nothing away."""
    pieces = {secret[at : at + PIECE] for at in range(max(len(secret) - PIECE, 0) + 1)}
    at_best = text.replace(secret, MASK)
    return any(masked.count(piece) > at_best.count(piece) for piece in pieces)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("secrets", type=Path)
    parser.add_argument("lookalikes", type=Path)
    parser.add_argument("--show", action="store_true", help="print each miss, as it came out")
    options = parser.parse_args()
    secrets, lookalikes = rows(options.secrets), rows(options.lookalikes)

    missed = [row for row in secrets if is_left(row["secret"], row["text"], mask(row["text"]))]
    mangled = [row for row in lookalikes if mask(row["text"]) != row["text"]]

    print(f"masked: {len(secrets) - len(missed)} of {len(secrets)} secrets")
    print(f"mangled: {len(mangled)} of {len(lookalikes)} look-alikes")
    for verdict, cases in [("missed", missed), ("mangled", mangled)] if options.show else []:
        for row in cases:
            print(f"{verdict}, {row['kind']}: {mask(row['text'])!r}")


if __name__ == "__main__":
    main()
