"""How many prototypes a class deserves: another only for a distinct kind of patient."""

import numpy as np

from svmea_core.prototypes.search import Draft, Lesson

LEAST_DISAGREEMENT = 0.04  # of the real patients; below it, one prototype a class is enough
LEAST_GAIN = 0.015  # additions must mend this share of the real patients and of the checking ones
LEAST_MENDED = 0.15  # and this share of the disagreements
LEAST_USE = 0.01  # each further prototype must by itself mend this share of the patients
FEWEST_PATIENTS = 10  # real ones, for whom a further prototype is the nearest
MOST_ADDED = 6  # classes in a round, whose time grows with the square of the prototypes
DISTINCT = 0.5  # its distance from its class's others, relative to that from the nearest rival


def worth_adding(lesson: Lesson, check: Lesson, draft: Draft, best: Draft) -> bool:
    """Whether the draft's further prototypes gain enough, beyond two standard errors (McNemar).

    They must also matter to real patients: a reader gains nothing from a prototype that only
    serves mixtures that never occur.
    """
    hits, before = check.hits(draft), check.hits(best)
    gain, noise = hits.sum() - before.sum(), 2 * np.sqrt((hits != before).sum())
    needed = max(LEAST_GAIN * len(hits), LEAST_MENDED * (~before).sum(), noise)
    mended = lesson.hits(draft)[lesson.real].mean() - lesson.hits(best)[lesson.real].mean()
    return bool(len(draft.labels) > len(best.labels) and gain > needed and mended >= LEAST_GAIN)


def confused_classes(lesson: Lesson, draft: Draft) -> np.ndarray:
    """The classes on either side of enough disagreements for another prototype to matter, and
    with enough patients for two kinds."""
    given = draft.labels[lesson.nearest(draft)]
    missed = given != lesson.answers
    if missed[lesson.real].mean() < LEAST_DISAGREEMENT:
        return np.empty(0, np.intp)
    involved = np.bincount(np.concatenate([given[missed], lesson.answers[missed]]))
    confused = np.flatnonzero(involved > LEAST_GAIN * len(given))
    confused = confused[lesson.plausibility.counts[confused] >= 2 * FEWEST_PATIENTS]
    return np.sort(confused[np.argsort(-involved[confused], kind="stable")[:MOST_ADDED]])


def without_idle(lesson: Lesson, draft: Draft) -> Draft:
    """Drop, one by one, the spare prototypes that gain little, have few patients or a twin."""
    distances = lesson.distances(draft)
    while len(spare := np.flatnonzero(np.bincount(draft.labels)[draft.labels] > 1)):
        first, second = np.argpartition(distances, 1, axis=0)[:2]
        right = draft.labels[[first, second]] == lesson.answers
        losses = np.bincount(first, right[0] * 1.0 - right[1], minlength=len(distances))
        patients = np.bincount(first[lesson.real], minlength=len(distances))
        idle = (losses <= LEAST_USE * len(first)) | (patients < FEWEST_PATIENTS)
        spare = spare[(idle | _twins(lesson, draft))[spare]]
        if not len(spare):
            break
        kept = np.arange(len(distances)) != spare[losses[spare].argmin()]
        draft, distances = draft.take(kept), distances[kept]
    return draft


def _twins(lesson: Lesson, draft: Draft) -> np.ndarray:
    """Which prototypes are much nearer to another of their class than to any rival."""
    apart = np.abs(draft.genes[:, None] - draft.genes) @ lesson.gene_weights(draft)
    np.fill_diagonal(apart, np.inf)
    alike = draft.labels[:, None] == draft.labels
    sibling, rival = (np.where(among, apart, np.inf).min(axis=1) for among in (alike, ~alike))
    return sibling < DISTINCT * rival
