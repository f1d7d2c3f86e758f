"""A table's mean and its noise. Arrays are (tables, repetitions, seats, members) unless noted."""

from typing import NamedTuple

import numpy as np

from arena.arrays import Floats, Ints


class Noise(NamedTuple):
    """An estimate of how far each table's means may be off."""

    covariance: Floats  # (tables, players, players)
    freedom: Floats  # (tables,): degrees of freedom


def unit(players: int) -> int:
    """The repetitions after which seating has cancelled out: three also sit in mirror image."""
    return 2 if players == 3 else 1


def seatings(rotation: Ints) -> Floats:
    """(tables, repetitions, 2): marks the repetitions of each of three players' two seatings.

    Where they need not or cannot be told apart, all count as the first.
    """
    tables, repetitions, players, _ = rotation.shape
    mirrored = np.zeros((tables, repetitions), bool)
    if players == 3 and repetitions > 2:
        mirrored = (rotation[:, :, 0, 1] - rotation[:, :, 0, 0]) % 3 == 1
        mirrored ^= mirrored[:, :1].copy()
    return np.stack([~mirrored, mirrored], axis=2).astype(float)


def weights(seated: Floats) -> Floats:
    """(tables, repetitions): shares in the mean, such that every seating counts the same."""
    played = seated.sum(axis=1, keepdims=True)
    return np.asarray((seated / np.maximum(played, 1)).sum(axis=2) / (played > 0).sum(axis=2))


def between_units(score: Floats, rotation: Ints, seated: Floats) -> Noise:
    """From the smallest parts of a table's play in which seating cancels out.

    Where there are too few of those, smaller parts serve, and seat advantages count as noise.
    """
    tables, repetitions, players, _ = score.shape
    if repetitions == 1:
        units = _by_match(score, rotation)[:, 0]
    elif repetitions > 2 and repetitions % unit(players) == 0:
        units = score.reshape(tables, -1, unit(players) * players, players).mean(axis=2)
    else:
        return _noise(_deviations(score.mean(axis=2, keepdims=True), seated), seated)
    alike = np.ones((*units.shape[:2], 1))
    return _noise(_deviations(units[:, :, None], alike), alike)


def between_matches(score: Floats, rotation: Ints, seated: Floats) -> Noise:
    """From the spread between the repetitions of each seat and seating, as in a stratified sample.

    This has more degrees of freedom, but misses any luck that a repetition's matches share.
    """
    return _noise(_by_match(_deviations(score, seated), rotation), seated)


def _by_match(values: Floats, rotation: Ints) -> Floats:
    """(tables, repetitions, rotations, members): those who met in a match are side by side."""
    return np.take_along_axis(values, rotation.argsort(axis=2), axis=2)


def _deviations(score: Floats, seated: Floats) -> Floats:
    """Each score less the mean over the repetitions of its seating."""
    flat = score.reshape(*score.shape[:2], -1)
    means = np.einsum("trk,trx->tkx", seated, flat) / np.maximum(seated.sum(axis=1), 1)[..., None]
    return np.asarray(flat - np.einsum("trk,tkx->trx", seated, means)).reshape(score.shape)


def _noise(deviations: Floats, seated: Floats) -> Noise:
    tables, repetitions, parts, players = deviations.shape
    spread = deviations.reshape(tables, -1, players)
    freedom = np.maximum(parts * (repetitions - seated.any(axis=1).sum(axis=1)), 1.0)
    scale = (weights(seated) ** 2).sum(axis=1) / (parts * freedom)
    return Noise(np.einsum("tui,tuj->tij", spread, spread) * scale[:, None, None], freedom)
