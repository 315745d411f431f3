import typer

app = typer.Typer()


@app.command("list")
def list_all() -> None:
    """Show the games, agents and suites that are installed."""
    from cards_bench.analysis.terminal import print_table
    from cards_bench.catalogue import catalogue

    for table in catalogue():
        print_table(table, table.title, wraps=True)
