"""The function behind `leadline benchmark TASK`."""

from typing import Any

from leadline.api.tasks import function_for


def benchmark(task: str, *arguments: Any, **options: Any) -> Any:
    """Call `benchmark_contacts`, `benchmark_substrate` or `benchmark_upscale`, by the name of its task."""
    return function_for("benchmark", task)(*arguments, **options)
