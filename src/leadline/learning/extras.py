"""What every training checks first, with no import of PyTorch."""

from importlib.util import find_spec
from pathlib import Path

from leadline.model.errors import LeadlineError, OptionError, OutputError


def require_training() -> None:
    if not (find_spec("torch") and find_spec("onnx")):
        raise LeadlineError(
            'training needs PyTorch and ONNX; install them with: pip install "leadline[train]"'
        )


def checked_seconds(minutes: float) -> float:
    if not 0 < minutes <= 100_000:
        raise OptionError(f"--minutes is {minutes:g}; give a time above 0, such as 10")
    return 60 * minutes


def check_model_path(path: Path) -> None:
    if path.is_dir():
        raise OutputError(f"{path}: is a folder; name the model file to write")
