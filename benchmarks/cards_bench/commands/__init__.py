"""One module for each command. Each has a Typer `app`, and imports its work only when it is run."""
