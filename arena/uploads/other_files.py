"""Files that cannot be an agent, and what to tell whoever hands one in."""

from pathlib import PurePath

ARCHIVES = (".rar", ".7z", ".tar", ".gz", ".tgz")
MISNAMED = (".py.txt", ".ipynb.txt", ".ipynb.json")
UNUSABLE = (*MISNAMED, ".doc", ".docx", *ARCHIVES)
LANGUAGES = {
    **{".c": "C", ".cc": "C++", ".cpp": "C++", ".cs": "C#", ".go": "Go", ".hs": "Haskell"},
    **{".class": "Java", ".jar": "Java", ".java": "Java", ".jl": "Julia", ".kt": "Kotlin"},
    **{".js": "JavaScript", ".mjs": "JavaScript", ".lua": "Lua", ".m": "MATLAB", ".php": "PHP"},
    **{".r": "R", ".rmd": "R", ".rb": "Ruby", ".rs": "Rust", ".scala": "Scala"},
    **{".swift": "Swift", ".ts": "TypeScript"},
}


def not_python(name: object) -> str:
    """Return the message for a file that should have been a .py file or a notebook."""
    lower = str(name).lower()
    suffix = PurePath(lower).suffix
    if lower.endswith(MISNAMED):
        kind = "a .py file" if lower.endswith(".py.txt") else "named as a notebook"
        return f"{name} is not {kind}. Rename it, leaving out the {suffix} that Windows may hide."
    if lower.endswith(ARCHIVES):
        return f"{name} is not a .py file or a .zip. Pack it as a zip."
    if suffix in LANGUAGES:
        return (
            f"{name} is {LANGUAGES[suffix]}, but agents are written in Python. Hand in a .py file "
            "or a notebook; 'arena new' writes one to start from."
        )
    return (
        f"{name} is not a .py file or a notebook. Save the agent as one, or give a folder or zip."
    )
