"""The command that scores ways of sharpening grids."""

import json
from typing import Annotated

from typer import Option

import leadline
from leadline.cli.app import benchmark
from leadline.cli.display import display
from leadline.cli.options import Minutes
from leadline.cli.terrain import GridCrs, GridPositive
from leadline.cli.upscale import Coarse, Fine, KeepFiller, LeastDepth, PairFactor


@benchmark.command("upscale")
def benchmark_upscale(
    fine: Fine,
    output: Annotated[
        str | None,
        Option(
            "-o", "--output", metavar="OUT", help="A page with plots (.html) and its figures, or only .json."
        ),
    ] = None,
    coarse: Coarse = None,
    factor: PairFactor = None,
    method: Annotated[
        list[str] | None,
        Option(metavar="NAMES", help="With commas: classical methods, network and tuned. Default: all."),
    ] = None,
    model: Annotated[
        str | None, Option(metavar="FILE", help="The network to score and tune. Default: the one that ships.")
    ] = None,
    minutes: Minutes = 5.0,
    test: Annotated[
        str | None, Option(metavar="internal|external", help="Only five folds, or only across regions.")
    ] = None,
    pairwise: Annotated[
        bool, Option("--pairwise", help="Across regions, train on one at a time and not on all the others.")
    ] = False,
    least_depth: LeastDepth = 0.0,
    keep_filler: KeepFiller = False,
    crs: GridCrs = None,
    positive: GridPositive = None,
    as_json: Annotated[bool, Option("--json", help="Print the figures as JSON.")] = False,
) -> None:
    """Score ways of upscaling on held-out ground, beside bicubic. Each FINE is a region."""
    with display() as progress:
        result = leadline.benchmark_upscale(
            fine,
            output,
            coarse=coarse,
            factor=factor,
            methods=method,
            model=model,
            minutes=minutes,
            test=test,
            pairwise=pairwise,
            least_depth=least_depth,
            keep_filler=keep_filler,
            crs=crs,
            positive=positive,
            progress=progress,
        )
    print(json.dumps(result.figures) if as_json else result)
