"""Run a module for project.yml: python -m scripts.step MODULE ARGUMENTS...

On Windows, `spacy project` leaves the quotation marks around each argument.
"""

import runpy
import sys


def unquoted(argument: str) -> str:
    is_quoted = len(argument) > 1 and argument[0] == argument[-1] == '"'
    return argument[1:-1] if is_quoted else argument


if __name__ == "__main__":
    sys.argv = [unquoted(argument) for argument in sys.argv[1:]]
    runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
