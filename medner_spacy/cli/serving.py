"""The command that serves a model."""

import warnings
from typing import Annotated

import typer

from .. import READY_MODEL
from ..util.errors import require

app = typer.Typer()


@app.command()
def serve(
    model: Annotated[
        str, typer.Option(help="An installed model's name, or a pipeline's folder.")
    ] = READY_MODEL,
    host: Annotated[
        str, typer.Option(help="The address to listen on. The default serves only this machine.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
) -> None:
    """Serve a JSON API, and a page for pasted text and spreadsheets."""
    for module in ("fastapi", "uvicorn"):
        require(module, extra="serve")
    from ..pipelines.loading import load_pipeline
    from ..serving.server import is_loopback, listen, prepared, url_of

    with listen(host, port) as listener, prepared(load_pipeline(model), model, listener) as server:
        if not is_loopback(listener):
            typer.echo(
                "Warning: other machines can reach this server, with no password or encryption.",
                err=True,
            )
        url = url_of(listener)
        typer.echo(f"Page: {url}\nAPI:  {url}docs\nPress Ctrl+C to stop.")
        # A component's warning may quote the text.
        with warnings.catch_warnings(action="ignore"):
            server.run([listener])
