"""The words of Moodle's grading worksheet, which Moodle takes back only in their own language."""

from typing import NamedTuple

# What Moodle calls an author whose name it hides. The participant's number follows.
PARTICIPANT = (
    r"(?i:Participante?|Teilnehmer[/:*_]?(?:in)?|Partecipante|Deelnemer|Uczestnik|Deltagare|"
    r"Deltager|Deltaker|Osallistuja|Účastník|Участник|参加者)"
)


class WorksheetHeadings(NamedTuple):
    """The columns that Moodle looks for in a worksheet that is uploaded."""

    identifier: str
    grade: str
    modified: str
    feedback: str


WORKSHEETS = {
    "en": WorksheetHeadings("Identifier", "Grade", "Last modified (grade)", "Feedback comments"),
    "de": WorksheetHeadings(
        "ID", "Bewertung", "Zuletzt geändert (Bewertung)", "Feedback als Kommentar"
    ),
    "fr": WorksheetHeadings(
        "Identifiant", "Note", "Dernière modification (note)", "Feedback par commentaires"
    ),
    "es": WorksheetHeadings(
        "Identificador",
        "Calificación",
        "Última modificación (calificación)",
        "Comentarios de retroalimentación",
    ),
    "it": WorksheetHeadings(
        "Identificativo", "Valutazione", "Ultima modifica (valutazione)", "Commenti"
    ),
}
