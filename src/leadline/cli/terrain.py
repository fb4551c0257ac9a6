"""The terrain command."""

from typing import Annotated, Any

from typer import Argument, Option

import leadline
from leadline.cli.app import app
from leadline.cli.display import display
from leadline.cli.options import GeoTiff, Threads
from leadline.model.errors import OptionError

GridCrs = Annotated[
    str | None,
    Option(
        "--crs", metavar="CRS", help="That of a grid which states none: a code such as EPSG:32631, or local."
    ),
]
GridPositive = Annotated[
    str | None, Option(metavar="up|down", help="Whether the grid holds elevations (up) or depths (down).")
]


@app.command()
def terrain(
    grid: Annotated[
        str, Argument(metavar="GRID", help="GeoTIFF, netCDF, GMT, ESRI ASCII or BAG, or a survey folder.")
    ],
    output: GeoTiff,
    layers: Annotated[
        list[str] | None,
        Option(
            metavar="NAMES",
            help="With commas, from slope, hillshade, aspect, curvature, ruggedness, roughness, position and "
            "residual. Default: all but residual.",
        ),
    ] = None,
    scales: Annotated[
        str, Option(metavar="CELLS", help="Odd sides of the squares for roughness, position and residual.")
    ] = "3,9,27",
    compress: Annotated[bool, Option("--compress", help="A somewhat smaller file, more slowly.")] = False,
    crs: GridCrs = None,
    positive: GridPositive = None,
    threads: Threads = None,
) -> None:
    """Map slope, hillshade, roughness and other layers of a depth grid."""
    try:
        chosen: dict[str, Any] = {"scales": [int(side) for side in _listed(scales)]}
    except ValueError as error:
        raise OptionError(f"--scales is {scales!r}; give odd numbers of cells, such as 3,9,27") from error
    if layers:
        chosen["layers"] = _listed(",".join(layers))
    with display() as progress:
        result = leadline.terrain(
            grid,
            output,
            **chosen,
            compress=compress,
            crs=crs,
            positive=positive,
            threads=threads,
            progress=progress,
        )
    print(result)


def _listed(text: str) -> list[str]:
    return text.replace(",", " ").split()
