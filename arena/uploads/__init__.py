"""Works out who handed in what, from files, course sites' exports and the roster. No code runs."""
