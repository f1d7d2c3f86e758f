"""From a config to stored matches: config, rules, roster, schedule, chunks, store."""
