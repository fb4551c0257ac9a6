"""Bringing the survey's products up to date beside the review: when asked, and when the reviewer pauses."""

import threading
from collections.abc import Callable

from leadline.model.errors import LeadlineError

#: On a large survey an update takes a core for a while, so it waits for a pause this long.
_PAUSE_SECONDS = 60.0


class Publisher:
    def __init__(self, publish: Callable[[], object]) -> None:
        self._publish = publish
        self._timer: threading.Timer | None = None
        self._scheduling, self._running = threading.Lock(), threading.Lock()
        self.busy = False
        #: Why the last update failed.
        self.failure: str | None = None

    def after_a_pause(self) -> None:
        self._schedule(_PAUSE_SECONDS)

    def now(self) -> None:
        self.busy = True
        threading.Thread(target=self._run, daemon=True).start()

    def stop(self) -> None:
        """Waits for an update that has begun."""
        self._schedule(None)
        with self._running:
            pass

    def _schedule(self, seconds: float | None) -> None:
        with self._scheduling:
            if self._timer:
                self._timer.cancel()
            if seconds is not None:
                self._timer = threading.Timer(seconds, self._run)
                self._timer.daemon = True
                self._timer.start()

    def _run(self) -> None:
        with self._running:
            self.busy, self.failure = True, None
            try:
                self._publish()
            except (LeadlineError, OSError) as error:
                self.failure = str(error)
            finally:
                self.busy = False
