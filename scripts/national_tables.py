"""Fetch the national tables of diagnoses and operations, for `medner code --terms`."""

import sys

from medner_spacy.util.errors import MednerError

from .public_corpora import fetch
from .release.sources import CATALOGUE
from .release.steps import sources_folder

if __name__ == "__main__":
    try:
        home = fetch(CATALOGUE["icd_nhsa"], sources_folder(__doc__))
    except MednerError as error:
        sys.exit(f"Error: {error}")
    print(f"Diagnoses: {home / 'ZD_INFO.dat'}\nOperations: {home / 'SS_INFO.dat'}")
