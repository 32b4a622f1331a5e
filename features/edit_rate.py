"""The translation edit rate (Snover et al. 2006): edits of words, and shifts of runs of words."""

from collections.abc import Iterator

from rapidfuzz.distance import Levenshtein

# The limits of tercom and sacreBLEU.
_LONGEST_SHIFT, _FARTHEST_SHIFT, _MOST_TRIALS = 10, 50, 1000


def edit_rate(hypothesis: str, reference: str) -> float:
    """Each character stands for a word. The shift that saves most edits is made first."""
    shifts, trials = 0, 0
    distance = Levenshtein.distance(hypothesis, reference)
    while trials < _MOST_TRIALS:
        best, shifted = (0, 0), hypothesis
        for size, candidate in _shifts(hypothesis, reference):
            found = distance - Levenshtein.distance(candidate, reference), size
            if found > best:
                best, shifted = found, candidate
            if (trials := trials + 1) >= _MOST_TRIALS:
                break
        if best[0] <= 0:
            break
        hypothesis, distance, shifts = shifted, distance - best[0], shifts + 1
    return (shifts + distance) / len(reference) if reference else float(bool(hypothesis))


def _shifts(hypothesis: str, reference: str) -> Iterator[tuple[int, str]]:
    """Move a run that has a wrong word to where the reference has that run, and lacks a word of it.

    Give the run's length, and the new hypothesis.
    """
    is_wrong, is_missed = [True] * len(hypothesis), [True] * len(reference)
    after = [0]  # for each place of the reference: the place of the hypothesis that follows it
    for tag, start, end, first, last in Levenshtein.opcodes(hypothesis, reference).as_list():
        if tag == "equal":
            is_wrong[start:end] = is_missed[first:last] = [False] * (end - start)
        after += (
            [end] * (last - first)
            if tag == "insert"
            else range(start + 1, start + 1 + last - first)
        )
    for start, word in enumerate(hypothesis):
        place = reference.find(word, max(start - _FARTHEST_SHIFT, 0))
        while 0 <= place <= start + _FARTHEST_SHIFT:
            for end in range(start + 1, min(start + _LONGEST_SHIFT, len(hypothesis)) + 1):
                run, size = hypothesis[start:end], end - start
                if not reference.startswith(run, place) or start < after[place + 1] <= end:
                    break
                if any(is_wrong[start:end]) and any(is_missed[place : place + size]):
                    rest = hypothesis[:start] + hypothesis[end:]
                    for target in dict.fromkeys(after[place : place + size + 1]):
                        cut = target - size if target > end else target
                        yield size, rest[:cut] + run + rest[cut:]
            place = reference.find(word, place + 1)
