"""The contacts of a survey folder or of a list, with what is known of the ground that was searched."""

import logging
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from leadline.formats.contact_readers import read_contacts
from leadline.formats.crs import title, transformed
from leadline.formats.mosaic_tiff import read_coverage
from leadline.model.contacts import Contact
from leadline.model.errors import InputError
from leadline.model.soundings import Array
from leadline.survey import folder
from leadline.survey.journal import read_journal
from leadline.survey.review.state import Decided, Found, is_applied


@dataclass(frozen=True)
class SurveyedContacts:
    path: Path
    contacts: list[Contact]
    names: list[str]
    #: Candidates that are not on the list: dismissed in review, or too faint.
    unlisted: list[Contact]
    crs: str | None
    #: The mosaic that shows what was covered, and its CRS.
    mosaic: tuple[Path, str | None] | None

    def in_crs(self, crs: str | None) -> "SurveyedContacts":
        if crs == self.crs or not (self.contacts or self.mosaic):
            return self
        if self.crs is None or crs is None:
            raise InputError(
                f"{self.path}: its positions are in {title(self.crs)}, but the other's are in {title(crs)}; "
                "name the missing CRS with --crs"
            )
        contacts, unlisted = (_moved(each, self.crs, crs) for each in (self.contacts, self.unlisted))
        return replace(self, contacts=contacts, unlisted=unlisted, crs=crs)

    def covers(self, places: Array) -> Array:
        assert self.mosaic
        path, crs = self.mosaic
        east, north = places.T
        if crs and self.crs and crs != self.crs:
            east, north = transformed(east, north, self.crs, crs)
        return read_coverage(path, east, north) > 0


def open_contacts(path: Path, crs: str | None = None) -> SurveyedContacts:
    """`crs` is that of positions that state none."""
    if path.is_dir() and not (path / folder.CONTACTS).is_file():
        raise InputError(
            f"{path}: has no {folder.CONTACTS}; give a survey that was processed with side-scan, or a list"
        )
    file = path / folder.CONTACTS if path.is_dir() else path
    listed = read_contacts(file, crs)
    if listed.contacts and all(contact.easting is None for contact in listed.contacts):
        raise InputError(
            f"{file}: its contacts have no positions; detect on lines with navigation, or a mosaic"
        )
    of_survey = file.name == folder.CONTACTS and file.with_name(folder.RECORD).is_file()
    mosaic = file.with_name(folder.MOSAIC)
    kept = [number for number, contact in enumerate(listed.contacts) if contact.status != "dismissed"]
    dismissed = [contact for contact in listed.contacts if contact.status == "dismissed"]
    return SurveyedContacts(
        path=file,
        contacts=[listed.contacts[number] for number in kept],
        names=[listed.names[number] for number in kept],
        unlisted=dismissed + (_not_among(listed.contacts, file.parent) if of_survey else []),
        crs=listed.crs,
        mosaic=(mosaic, listed.crs) if of_survey and mosaic.is_file() else None,
    )


def _not_among(contacts: list[Contact], survey: Path) -> list[Contact]:
    if not (survey / folder.FINDINGS).is_file():
        return []
    entries = read_journal(survey)
    if not is_applied(entries, folder.read_record(survey)):
        logging.getLogger("leadline").warning(
            f"{survey}: its contact list does not hold the latest decisions; choose Products > Update now "
            "in 'leadline review', and compare again"
        )
    # The journal is what says that a candidate was dismissed.
    candidates = [state.now.contact for state in Decided(Found(survey), entries).contacts]
    listed = {(one.source, one.row, one.column) for one in contacts}
    return [one for one in candidates if (one.source, one.row, one.column) not in listed]


def places_of(contacts: list[Contact]) -> Array:
    """A row of easting and northing for each; NaN where it has none."""
    return np.array([(one.easting, one.northing) for one in contacts], "f8").reshape(-1, 2)


def _moved(contacts: list[Contact], source: str, target: str) -> list[Contact]:
    east, north = places_of(contacts).T
    return [
        replace(contact, easting=x, northing=y)
        if np.isfinite(x)
        else replace(contact, easting=None, northing=None)
        for contact, x, y in zip(contacts, *transformed(east, north, source, target), strict=True)
    ]
