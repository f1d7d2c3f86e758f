"""A table's mean and its noise. Arrays are (tables, repetitions, seats, members) unless noted."""

from typing import NamedTuple

import numpy as np

from arena.arrays import Floats, Ints


class Noise(NamedTuple):
    """An estimate of how far each table's means may be off."""

    covariance: Floats  # (tables, players, players)
    freedom: Floats  # (tables,): degrees of freedom


def unit(players: int) -> int:
    """Return how many repetitions cancel out seating. Three players also sit in mirror image."""
    return 2 if players == 3 else 1


def seatings(rotation: Ints) -> Floats:
    """Mark (tables, repetitions, 2) which of three players' two seatings each repetition has.

    Where they need not or cannot be told apart, all count as the first.
    """
    tables, repetitions, players, _ = rotation.shape
    mirrored = np.zeros((tables, repetitions), bool)
    if players == 3 and repetitions > 2:
        mirrored = (rotation[:, :, 0, 1] - rotation[:, :, 0, 0]) % 3 == 1
        mirrored ^= mirrored[:, :1].copy()
    return np.stack([~mirrored, mirrored], axis=2).astype(float)


def weights(seated: Floats) -> Floats:
    """Return each repetition's share (tables, repetitions) in a mean that weighs seatings alike."""
    played = seated.sum(axis=1, keepdims=True)
    return np.asarray((seated / np.maximum(played, 1)).sum(axis=2) / (played > 0).sum(axis=2))


def between_units(score: Floats, rotation: Ints, seated: Floats) -> Noise:
    """Estimate the noise from the smallest parts of a table's play in which seating cancels out.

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
    """Estimate the noise between repetitions of each seat and seating, as in a stratified sample.

    This has more degrees of freedom, but misses any luck that a repetition's matches share.
    """
    return _noise(_by_match(_deviations(score, seated), rotation), seated)


def _by_match(values: Floats, rotation: Ints) -> Floats:
    """Reorder to (tables, repetitions, rotations, members), so a match's members are together."""
    return np.take_along_axis(values, rotation.argsort(axis=2), axis=2)


def _deviations(score: Floats, seated: Floats) -> Floats:
    """Return each score less the mean over the repetitions of its seating."""
    flat = score.reshape(*score.shape[:2], -1)
    means = np.einsum("trk,trx->tkx", seated, flat) / np.maximum(seated.sum(axis=1), 1)[..., None]
    return np.asarray(flat - np.einsum("trk,tkx->trx", seated, means)).reshape(score.shape)


def _noise(deviations: Floats, seated: Floats) -> Noise:
    """Estimate the covariance of each table's means from the scores' deviations."""
    tables, repetitions, parts, players = deviations.shape
    spread = deviations.reshape(tables, -1, players)
    freedom = np.maximum(parts * (repetitions - seated.any(axis=1).sum(axis=1)), 1.0)
    scale = (weights(seated) ** 2).sum(axis=1) / (parts * freedom)
    return Noise(np.einsum("tui,tuj->tij", spread, spread) * scale[:, None, None], freedom)
