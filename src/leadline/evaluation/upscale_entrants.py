"""The methods of an upscaling benchmark, from their names."""

from collections.abc import Iterator, Sequence

from leadline.evaluation.upscale_benchmark import Entrants
from leadline.evaluation.upscale_scores import BASELINES
from leadline.upscaling.method import Pair, Upscaler
from leadline.upscaling.methods import METHODS, NETWORK, fitted, method_named
from leadline.upscaling.model import Model

#: The network after training on the test's own training ground, as `train upscale` would leave it.
TUNED = "tuned"
EVERY = (*METHODS, NETWORK, TUNED)


def chosen_methods(given: Sequence[str] | str | None) -> list[str]:
    """In the order of the tables, and always with the baselines. A name may be a list with commas."""
    texts = ",".join([given] if isinstance(given, str) else given or EVERY).split(",")
    names = {TUNED if text.strip().lower() == TUNED else method_named(text) for text in texts if text.strip()}
    return [name for name in EVERY if name in names or name in BASELINES]


def entrants_of(
    names: Sequence[str], model: Model | None = None, seconds: float = 60.0, most_steps: int | None = None
) -> Entrants:
    """`model` is scored as it is, and is where each tuning of `seconds` starts."""
    learners = [name for name in names if name in METHODS and METHODS[name].learns]
    fixed = [name for name in names if name in METHODS and name not in learners]

    def ready(pair: Pair) -> dict[str, Upscaler]:
        upscalers = dict(fitted(fixed, [], pair.factor))
        if model and NETWORK in names:
            upscalers[NETWORK] = model.upscaler(pair.factor, pair.means)
        return upscalers

    def taught(pairs: Sequence[Pair]) -> Iterator[tuple[str, Upscaler]]:
        factor, means = pairs[0].factor, all(pair.means for pair in pairs)
        yield from fitted(learners, pairs, factor)
        if TUNED in names:
            from leadline.evaluation.upscale_training.tuning import tuned

            yield TUNED, tuned(pairs, seconds, start=model, most_steps=most_steps).upscaler(factor, means)

    return Entrants(ready, taught)
