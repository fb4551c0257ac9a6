"""Review of a survey in the browser."""

import getpass
import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from leadline.model.progress import Progress, silent
from leadline.survey.review.items import Reviewer
from leadline.survey.review.session import Review
from leadline.web.app import application
from leadline.web.desk import Desk
from leadline.web.server import serve


@dataclass(frozen=True)
class Reviewed:
    """Counts of doubtful places and contacts."""

    survey: Path
    waiting: int
    decided: int
    verified: int

    def __str__(self) -> str:
        return (
            f"{self.survey}: {self.decided:,} decided, {self.verified:,} verified, {self.waiting:,} waiting; "
            "the grid, tables and report are up to date"
        )


def _announce(address: str) -> None:
    print(f"Review at {address}\nPress Ctrl-C to stop.", flush=True)


def review(
    survey: str | os.PathLike[str],
    *,
    browser: bool = True,
    reviewer: str | None = None,
    senior: bool = False,
    ranking: str | os.PathLike[str] | None = None,
    ready: Callable[[str], None] = _announce,
    progress: Progress = silent,
) -> Reviewed:
    """Serve the review page of a survey folder until Ctrl-C, then bring its products up to date.

    `reviewer` is the name in the journal, by default the login name. `ranking` is a file that the review of
    another survey saved. `ready` is given the page's address, which is printed unless it is replaced.
    """
    opened = Review(Path(survey), ranking=Path(ranking) if ranking else None)
    desk = Desk(opened, Reviewer(reviewer or _login_name(), senior))
    desk.publisher.after_a_pause()
    try:
        serve(partial(application, desk), browser, ready)
    finally:
        desk.publisher.stop()
    desk.publish(progress)
    status = opened.status()
    return Reviewed(Path(survey), status.open, status.decided, status.verified)


def _login_name() -> str:
    """Empty where the system has none, and then the page asks for one."""
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return ""
