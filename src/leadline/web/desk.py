"""What the server holds while a survey is under review."""

import numpy as np

from leadline.formats.crs import WGS84, transformed
from leadline.model.progress import Progress, silent
from leadline.survey.review.items import Reviewer
from leadline.survey.review.session import Review
from leadline.web.feed import Feed
from leadline.web.publisher import Publisher
from leadline.web.wire import finite


class Desk:
    def __init__(self, review: Review, reviewer: Reviewer) -> None:
        #: Who a new tab takes its user to be.
        self.reviewer = reviewer
        self.review, self.folder = review, review.folder
        self.feed, self.publisher = Feed(review), Publisher(self.publish)

    def publish(self, progress: Progress = silent) -> None:
        if self.review.status().pending:
            from leadline.reporting.publishing import publish

            publish(self.folder, progress=progress)

    def position(self, easting: float | None, northing: float | None) -> list[float | None] | None:
        """Longitude and latitude, where the survey has them."""
        crs = self.review.record()["crs"]
        if crs is None or easting is None or northing is None:
            return None
        angles = transformed(np.array([easting]), np.array([northing]), crs, WGS84)
        position = [finite(angle.item(), 8) for angle in angles]
        return None if None in position else position
