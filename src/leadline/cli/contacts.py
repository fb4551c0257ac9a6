"""Commands that train, score and compare contacts."""

import json
from typing import Annotated

from typer import Argument, Option

import leadline
from leadline.cli.app import app, benchmark, train
from leadline.cli.display import display
from leadline.cli.options import Minutes, Threads

Labelled = Annotated[
    list[str],
    Argument(
        metavar="PATH",
        help="Pictures with YOLO, COCO or Pascal VOC labels, a data.yaml, or a reviewed survey.",
    ),
]
_LIST = "A survey folder, or a contact list: .gpkg, .geojson, .kml, .shp or .csv."


@train.command("contacts")
def train_contacts(
    paths: Labelled,
    output: Annotated[str, Option("-o", "--output", metavar="MODEL", help="The model file to write.")],
    minutes: Minutes = 10,
    model: Annotated[
        str | None, Option(metavar="FILE", help="The model to start from. Default: the one that ships.")
    ] = None,
    from_scratch: Annotated[bool, Option("--from-scratch", help="Start from no model.")] = False,
    seed: Annotated[int, Option(metavar="N", help="Sets the split and the order of the examples.")] = 0,
) -> None:
    """Teach the contact detector your own labelled pictures."""
    with display() as progress:
        result = leadline.train_contacts(
            paths,
            output,
            minutes=minutes,
            model=model,
            from_scratch=from_scratch,
            seed=seed,
            progress=progress,
        )
    print(result)


@benchmark.command("contacts")
def benchmark_contacts(
    paths: Labelled,
    output: Annotated[
        str | None,
        Option(
            "-o", "--output", metavar="OUT", help="A page with plots (.html) and its figures, or only .json."
        ),
    ] = None,
    method: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="A method of detect, or none; may be repeated. Default: default."),
    ] = None,
    model: Annotated[list[str] | None, Option(metavar="FILE", help="A model file; may be repeated.")] = None,
    detections: Annotated[
        list[str] | None,
        Option(
            metavar="PATH",
            help="Another detector's YOLO predictions, COCO results or CSV; may be repeated.",
        ),
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print the figures as JSON.")] = False,
    threads: Threads = None,
) -> None:
    """Score contact detectors on labelled pictures."""
    with display() as progress:
        result = leadline.benchmark_contacts(
            paths,
            output,
            methods=method or (),
            models=model or (),
            detections=detections or (),
            threads=threads,
            progress=progress,
        )
    print(json.dumps(result.figures) if as_json else result)


@app.command()
def compare(
    before: Annotated[str, Argument(metavar="BEFORE", help=_LIST)],
    after: Annotated[str, Argument(metavar="AFTER", help="The same, of a later survey.")],
    output: Annotated[str, Option("-o", "--output", metavar="OUT", help=".gpkg, .geojson, .kml or .csv.")],
    uncertainty: Annotated[
        float, Option(metavar="METRES", help="The 95% radius of a position in a list that states none.")
    ] = 5.0,
    max_shift: Annotated[
        float, Option(metavar="METRES", help="The largest common navigation error to look for.")
    ] = 50.0,
    max_move: Annotated[
        float, Option(metavar="METRES", help="Further apart than this, two contacts are gone and new.")
    ] = 30.0,
    crs: Annotated[
        str | None, Option("--crs", metavar="CRS", help="Of a list that states none, such as EPSG:32631.")
    ] = None,
) -> None:
    """List the contacts that are new, gone or moved between two surveys."""
    with display():
        result = leadline.compare(
            before, after, output, uncertainty=uncertainty, max_shift=max_shift, max_move=max_move, crs=crs
        )
    print(result)
