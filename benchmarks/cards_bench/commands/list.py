import typer

app = typer.Typer()


@app.command("list")
def list_all() -> None:
    """Show the games, agents and suites that are installed."""
    from cards_bench.catalogue import catalogue
    from cards_bench.terminal import print_table

    for table in catalogue():
        print_table(table, table.title, wraps=True)
