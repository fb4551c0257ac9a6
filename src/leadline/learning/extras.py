"""Says how to install what only training needs."""

from importlib.util import find_spec

from leadline.model.errors import LeadlineError


def require_training() -> None:
    if not (find_spec("torch") and find_spec("onnx")):
        raise LeadlineError(
            'training needs PyTorch and ONNX; install them with: pip install "leadline[train]"'
        )
