"""Course sites' exports. Each site's module has a `read(place)` that says whose each file is."""
