"""What all results and pages share: tables, files, the page frame, charts and the match viewer."""
