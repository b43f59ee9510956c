"""`python -m pocketderm_cli`."""

from pocketderm_cli.main import main

main()
