import typer

from cli import client, server

app = typer.Typer(
    help="A calibration control plane for LLM judges.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.add_typer(server.app)
app.add_typer(client.app)


def main() -> None:
    app(prog_name="anchorgate")
