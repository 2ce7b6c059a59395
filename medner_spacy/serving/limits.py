"""How much the server takes on."""

# spaCy's own limit for one text.
MOST_CHARACTERS = 1_000_000
MOST_TEXTS = 10_000
# Room for that many characters however they are written: an escaped emoji takes 12 bytes.
MOST_BYTES = 16_000_000
MOST_CONNECTIONS = 500
# A connection is closed if it moves fewer bytes than this in that time, unless it awaits an answer.
LEAST_BYTES, IDLE_SECONDS = 1_000, 5.0
# Beyond this a browser is slow to edit the text.
MOST_PAGE_CHARACTERS = 100_000
# How long the page waits for a text's findings.
PAGE_WAIT_SECONDS = 60
# As CSV, some 160,000 notes of 1,000 Chinese characters.
MOST_FILE_BYTES = 500_000_000
# Each file has a process, with its own copy of the model.
MOST_FILES = 4
FILE_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".csv", ".tsv")

LIMITS = (
    f"A request may hold {MOST_CHARACTERS:,} characters in all, in at most {MOST_TEXTS:,} texts "
    f"and {MOST_BYTES // 10**6} MB."
)
TOO_LARGE = f"Too large. {LIMITS} Send it in parts, or use `medner tag`."
