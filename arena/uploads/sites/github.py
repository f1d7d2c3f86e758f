"""GitHub Classroom: a folder hw1-octocat/ for each, which `gh` clones into hw1-submissions/."""

from arena.uploads.person import Person


def author_of(folder: str, parent: str, shared: str) -> Person:
    """Return a folder's author, with the username from its name. No regrouping is needed."""
    slug = parent.removesuffix("submissions")
    if slug != parent and slug.endswith("-") and folder.startswith(slug):
        return Person(folder, folder.removeprefix(slug))
    # Elsewhere the assignment's name is not known, but it is in the folders' `shared` start.
    endings = (folder[place + 1 :] for place, char in enumerate(shared) if char == "-")
    return Person(folder, other_ids=tuple(endings))
