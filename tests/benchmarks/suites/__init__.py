"""One suite a file. The first line of its docstring is its title."""
