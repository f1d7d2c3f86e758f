"""The words of Moodle's grading worksheet, which Moodle takes back only in their own language."""

import re
from typing import NamedTuple

# What Moodle calls an author whose name it hides. The participant's number follows.
PARTICIPANT = (
    r"(?i:Participante?|Teilnehmer[/:*_]?(?:in)?|Partecipante|Deelnemer|Uczestnik|Deltagare|"
    r"Deltager|Deltaker|Osallistuja|Účastník|Участник|参加者)"
)


class WorksheetHeadings(NamedTuple):
    """The columns that Moodle looks for in an uploaded worksheet, and that of the maximum."""

    identifier: str
    grade: str
    modified: str
    feedback: str
    maximum: str


WORKSHEETS = {
    "en": WorksheetHeadings(
        "Identifier", "Grade", "Last modified (grade)", "Feedback comments", "Maximum Grade"
    ),
    "de": WorksheetHeadings(
        "ID", "Bewertung", "Zuletzt geändert (Bewertung)", "Feedback als Kommentar", "Bestwertung"
    ),
    "fr": WorksheetHeadings(
        "Identifiant",
        "Note",
        "Dernière modification (note)",
        "Feedback par commentaires",
        "Note maximale",
    ),
    "es": WorksheetHeadings(
        "Identificador",
        "Calificación",
        "Última modificación (calificación)",
        "Comentarios de retroalimentación",
        "Calificación máxima",
    ),
    "it": WorksheetHeadings(
        "Identificativo", "Valutazione", "Ultima modifica (valutazione)", "Commenti", "Voto massimo"
    ),
}


def points_in(cell: str) -> float | None:
    """Read a worksheet's number, such as 15.00 or 15,00. Return None for any other cell."""
    return float(cell.replace(",", ".")) if re.fullmatch(r"\d{1,9}([.,]\d+)?", cell) else None
