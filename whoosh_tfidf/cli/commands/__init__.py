"""One module a command: a docstring and `EXAMPLES` for its help, `add_arguments` and `run`."""
