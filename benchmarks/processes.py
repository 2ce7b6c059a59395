"""What a `medner` command costs in a process of its own."""

import subprocess
import sys

# Starts the command and prints its processor time and peak. A child of ours would inherit our own.
_USAGE = (
    "import resource, subprocess, sys;"
    "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
    "used = resource.getrusage(resource.RUSAGE_CHILDREN);"
    "print(used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)"
)


def seconds_and_megabytes(*arguments: object) -> tuple[float, float]:
    command = [sys.executable, "-m", "medner_spacy", *map(str, arguments), "--overwrite"]
    seconds, megabytes = subprocess.check_output([sys.executable, "-c", _USAGE, *command]).split()
    return float(seconds), float(megabytes)
