"""The review command."""

from typing import Annotated

from typer import Argument, Option

import leadline
from leadline.cli.app import app
from leadline.cli.display import display


@app.command()
def review(
    survey: Annotated[str, Argument(metavar="SURVEY", help="A folder that process or demo wrote.")],
    no_browser: Annotated[bool, Option("--no-browser", help="Only print the page's address.")] = False,
    reviewer: Annotated[
        str | None, Option(metavar="NAME", help="Who decides. Default: your login name.")
    ] = None,
    senior: Annotated[bool, Option("--senior", help="Verify what was decided.")] = False,
    ranking: Annotated[
        str | None, Option(metavar="FILE", help="A ranking of contacts that an earlier review saved.")
    ] = None,
) -> None:
    """Work through doubtful places and contacts in the browser."""
    with display() as progress:
        result = leadline.review(
            survey,
            browser=not no_browser,
            reviewer=reviewer,
            senior=senior,
            ranking=ranking,
            progress=progress,
        )
    print(result)
