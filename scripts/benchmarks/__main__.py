import argparse
import shutil
import tempfile
from pathlib import Path

from benchmarks import accuracy, attack, scale, speed, takeout

SECTIONS = {
    "holdout": accuracy.holdout,
    "online": accuracy.online,
    "texts": accuracy.texts,
    "prune": accuracy.prune,
    "attack": attack.good_words,
    "speed": speed.bulk,
    "latency": speed.one_message,
    "formats": speed.formats,
    "scale": scale.scale,
    "takeout": takeout.memory,
}

parser = argparse.ArgumentParser("scripts/benchmark", description="textnb beside bogofilter.")
parser.add_argument("corpora", type=Path, help="the folder that docs/benchmarks.md describes")
parser.add_argument("sections", nargs="*", help=f"any of {', '.join(SECTIONS)}; default: all")
arguments = parser.parse_args()
if unknown := set(arguments.sections) - set(SECTIONS):
    parser.error(f"no such section: {', '.join(unknown)}")
if not arguments.corpora.is_dir():
    parser.error(f"no such folder: {arguments.corpora}")
if not shutil.which("bogofilter"):
    parser.error("bogofilter is not installed; on Debian it is in bogofilter-bdb")
for name in arguments.sections or SECTIONS:
    print(f"\n## {name}\n", flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        SECTIONS[name](arguments.corpora.resolve(), Path(scratch))
