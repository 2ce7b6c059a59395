"""Which cues reach each mention, and which of them wins."""

import numpy as np

from ...util.compiling import kernel
from .reading import read_tokens
from .tables import (
    FILLER,
    JOINER,
    LIST,
    NEGATED,
    NO_MEANING,
    ONE_MENTION,
    PRESENT,
    UNCERTAIN,
    Cues,
    Meanings,
    WordTable,
)

_BEFORE, _AFTER = 0, 1
# An open scope. `gap` counts symbols since its cue, or its last mention or joiner. `kind` is that
# of the last mention, and -1 before the first.
_SCOPE = np.dtype([(name, np.int32) for name in ("rule", "cue", "gap", "kind")])


@kernel
def assess(
    text: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    kinds: np.ndarray,
    landmarks: np.ndarray,
    lexicon: WordTable,
    meanings: Meanings,
    cues: Cues,
) -> np.ndarray:
    """(2, 3, mentions): each one's assertion, and its cue's start and end (both 0 if none).

    The second set holds if an answer affirms the mention, so it is never negated or uncertain.
    """
    tokens = read_tokens(text, starts, ends, kinds, landmarks, lexicon, meanings)
    n_rules = len(cues.assertions)
    reached = np.full((len(starts), n_rules), -1, np.int32)
    for side in (_AFTER, _BEFORE):
        _sweep(tokens, kinds, side, meanings, cues, reached)

    verdicts = np.zeros((2, 3, len(starts)), np.int64)
    verdicts[:, 0] = PRESENT
    rules, nearest = np.empty(n_rules, np.int64), np.zeros(2, np.int64)
    for mention in range(len(starts)):
        count = 0
        for rule in range(n_rules):
            if reached[mention, rule] >= 0:
                rules[count] = rule
                count += 1
        for i in range(count):
            assertion, cue = cues.assertions[rules[i]], tokens[reached[mention, rules[i]]]
            distance = max(starts[mention] - cue.end, cue.start - ends[mention])
            overridden = backed = False
            for j in range(count):
                overridden = overridden or cues.overrides[rules[j], rules[i]]
                backed = backed or cues.needs[rules[i], rules[j]]
            if overridden or not backed:
                continue
            for case in range(1 if assertion in (NEGATED, UNCERTAIN) else 2):
                best = verdicts[case, 0, mention]
                if assertion < best or (assertion == best != PRESENT and distance < nearest[case]):
                    verdicts[case, 0, mention], nearest[case] = assertion, distance
                    verdicts[case, 1, mention], verdicts[case, 2, mention] = cue.start, cue.end
    return verdicts


@kernel
def _sweep(
    tokens: np.ndarray,
    kinds: np.ndarray,
    side: int,
    meanings: Meanings,
    cues: Cues,
    reached: np.ndarray,
) -> None:
    """Walk away from the cues of one side, and note in `reached` each rule's token at a mention.

    A rule has at most one open scope, so the walk takes linear time.
    """
    scopes = np.empty(len(cues.assertions), _SCOPE)
    n_open = 0
    for step in range(len(tokens)):
        index = step if side == _BEFORE else len(tokens) - 1 - step
        token = tokens[index]
        previous = tokens[max(index - 1, 0) if side == _BEFORE else min(index + 1, len(tokens) - 1)]
        skipped = max(token.left - previous.right, previous.left - token.right)
        touches = token.start == previous.end or token.end == previous.start
        is_mention = token.meaning == NO_MEANING
        # A list is of one kind, and each item is followed by a joiner or at once by the next.
        continues_list = skipped == 0 and (token.roles & JOINER or (is_mention and touches))

        kept = 0
        for i in range(n_open):
            scope = scopes[i]
            reach = cues.reaches[scope.rule]
            scope.gap += skipped
            goes_past = scope.kind >= 0 and token.roles & cues.commas[scope.rule]
            if scope.gap > cues.gaps[scope.rule] or (token.stops >= reach and not goes_past):
                continue
            if meanings.ends[token.meaning, scope.rule, int(scope.kind >= 0)]:
                continue
            if scope.kind >= 0 and reach <= LIST:
                if reach == ONE_MENTION or (previous.meaning == NO_MEANING and not continues_list):
                    continue
                kind = kinds[token.first_mention] if is_mention else scope.kind
                if kind != scope.kind and cues.kinds[scope.rule, kind]:
                    continue
            if is_mention:
                scope.gap = 0
                for mention in range(token.first_mention, token.past_mention):
                    if cues.kinds[scope.rule, kinds[mention]]:
                        reached[mention, scope.rule] = scope.cue
                        scope.kind = kinds[mention]
            elif token.roles & JOINER or goes_past:
                scope.gap = 0
            elif not token.roles & FILLER:
                scope.gap += token.right - token.left
            scopes[kept] = scope
            kept += 1
        n_open = kept

        for i in range(meanings.opens.shape[2]):
            rule = meanings.opens[side, token.meaning, i]
            if rule < 0:
                break
            slot = 0
            while slot < n_open and scopes[slot].rule != rule:
                slot += 1
            n_open = max(n_open, slot + 1)
            scope = scopes[slot]
            scope.rule, scope.cue, scope.gap, scope.kind = rule, index, 0, -1
