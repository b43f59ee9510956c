"""The `pocketderm` command. Each module is one command, and imports its tools when called."""
