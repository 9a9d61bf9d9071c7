"""The `xagu` command. No front imports another, so this is where the page joins it."""

from xagu.cli.app import app, main
from xagu.web.command import web

app.command()(web)

if __name__ == "__main__":
    main()
