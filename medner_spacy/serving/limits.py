"""How much the server takes on."""

# spaCy's own limit for one text.
MOST_CHARACTERS = 1_000_000
MOST_TEXTS = 10_000
# Room for that many characters however they are written: an escaped emoji takes 12 bytes.
MOST_BYTES = 16_000_000
MOST_CONNECTIONS = 500
# A connection is closed if it moves fewer bytes than this in that time, unless it awaits an answer.
LEAST_BYTES, IDLE_SECONDS = 1_000, 5.0
# Beyond this a browser is slow to draw the entities.
MOST_PAGE_CHARACTERS = 100_000

LIMITS = (
    f"A request may hold {MOST_CHARACTERS:,} characters in all, in at most {MOST_TEXTS:,} texts "
    f"and {MOST_BYTES // 10**6} MB."
)
TOO_LARGE = f"Too large. {LIMITS} Send it in parts, or use `medner tag`."
