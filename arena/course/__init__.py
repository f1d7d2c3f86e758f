"""What a teacher needs after a run: grades, students' pages, aliases and the audit."""
