"""`arena compare`: whether one version of an agent is better than another."""
