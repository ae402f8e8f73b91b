"""Every speed figure, each beside its peer in the same run. Run it on an otherwise idle machine.

python benchmarks/speed.py DATA_FOLDER [PART ...]
"""

import argparse
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from statistics import geometric_mean

import dashboard
import features
import patient
import prototypes
import reading
import scale
import search
import solver

Line = scale.Timing | str


def quality(folder: Path) -> Iterator[Line]:
    return (f"{work}: {share:.2%}" for work, share in search.quality(folder))


PARTS: dict[str, Callable[[Path], Iterable[Line]]] = {
    "candidates": solver.speed,
    "front": search.speed,
    "search": search.own_gain,
    "quality": quality,
    "runs": scale.whole_runs,
    "workers": scale.two_workers,
    "dashboard": dashboard.speed,
    "scale": scale.large_tables,
    "reading": reading.speed,
    "prototypes": prototypes.speed,
    "shapley": patient.speed,
    "features": features.speed,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(unknown)}")
    for name in arguments.parts or PARTS:
        print(f"\n{name}", flush=True)
        ratios = []
        for line in PARTS[name](arguments.folder):
            if not isinstance(line, str):
                work, peer, peer_seconds, seconds = line
                ratios.append(peer_seconds / seconds)
                line = (
                    f"{work}: {seconds:.4g} s; {peer}: {peer_seconds:.4g} s; {_words(ratios[-1])}"
                )
            print(f"  {line}", flush=True)
        if len(ratios) > 1 and min(ratios) > 0:
            print(f"  Geometric mean: {_words(geometric_mean(ratios))}")


def _words(ratio: float) -> str:
    if ratio == 0:
        return "never finished"
    return f"{ratio:.3g} times faster" if ratio >= 1 else f"{1 / ratio:.3g} times as long"


if __name__ == "__main__":
    main()
