from typing import Annotated

import typer


def web(
    no_browser: Annotated[
        bool, typer.Option("--no-browser", help="Only print the page's address.")
    ] = False,
    ports: Annotated[
        list[str] | None,
        typer.Option(
            "--port",
            metavar="PORT",
            help="A robot's serial port that `xagu ports` does not list, such as that of "
            "`xagu serve`. The page's own network port is chosen for you.",
        ),
    ] = None,
) -> None:
    """Do it all in a browser: runs, mazes, the lesson, setting up a robot, and a league."""
    from xagu.web.server import serve  # no other command should wait for it to load

    serve(ports or [], opens_browser=not no_browser)
