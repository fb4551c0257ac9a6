"""A contact with its marks, as JSON: how both the findings and the journal keep one."""

import base64
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np

from leadline.model.contacts import Contact, View
from leadline.survey.review.items import Extent, Mark

_FIELDS = [field.name for field in fields(Contact)]


@dataclass(frozen=True, eq=False)
class Snapshot:
    contact: Contact
    #: One for each of the contact's views.
    marks: tuple[Mark, ...]

    def packed(self) -> dict[str, Any]:
        return {name: _packed(getattr(self.contact, name)) for name in _FIELDS} | {
            "marks": _packed(self.marks)
        }

    @classmethod
    def unpacked(cls, packed: dict[str, Any]) -> Self:
        values = {name: _unpacked(packed[name]) for name in _FIELDS if name in packed}
        values["views"] = tuple(View(**view) for view in values["views"])
        marks = (
            Mark(line, Extent(*highlight), shadow and Extent(*shadow))
            for line, highlight, shadow in packed["marks"]
        )
        return cls(Contact(**values), tuple(marks))


def _packed(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        data = base64.b64encode(value.tobytes()).decode()
        return {"dtype": value.dtype.str, "shape": value.shape, "base64": data}
    if isinstance(value, View):
        return {name: _packed(part) for name, part in vars(value).items()}
    if isinstance(value, tuple):
        return [_packed(part) for part in value]
    return value.item() if isinstance(value, np.generic) else value


def _unpacked(value: Any) -> Any:
    if isinstance(value, list):
        return tuple(map(_unpacked, value))
    if isinstance(value, dict) and "base64" in value:
        return np.frombuffer(base64.b64decode(value["base64"]), value["dtype"]).reshape(value["shape"])
    if isinstance(value, dict):
        return {name: _unpacked(part) for name, part in value.items()}
    return value
