import pytest

from leadline.api.detect import detect
from leadline.api.train_contacts import train_contacts
from leadline.contacts.model import SHIPPED, load_model
from leadline.evaluation.contact_training import fitting
from leadline.learning import extras, training
from leadline.model.errors import InputError, LeadlineError, OptionError, OutputError
from tests.labelled_frames import write_frames
from tests.shadowed_seabed import Box, line_past


@pytest.fixture(scope="module")
def frames(tmp_path_factory):
    return write_frames(tmp_path_factory.mktemp("labels") / "frames", 10)


def for_steps(monkeypatch, steps):
    """So that the result does not hang on the machine's speed."""

    def fit(network, loss, _seconds, *others):
        return training.fit_for(network, loss, 1e6, *others, most_steps=steps)

    monkeypatch.setattr(fitting, "fit_for", fit)


def test_tuning_teaches_a_new_thing(frames, tmp_path, monkeypatch):
    for_steps(monkeypatch, 60)
    trained = train_contacts(frames, tmp_path / "model.npz", minutes=0.01)
    old, new = (trained.card["scores"][which]["average_precision"] for which in ("old", "new"))
    assert old < 0.6 and new > 0.8 and f"{old:6.2f}{new:6.2f}" in str(trained)
    assert trained.card["split"] == {"by": "group", "learned from": 8, "held out": 2}
    assert [path.name for path in tmp_path.iterdir()] == ["model.npz"]
    assert Box(20, 50).miss(detect(line_past(Box(20, 50)), model=trained.output, min_score=0.1)[0]) < 1


def test_a_stopped_training_leaves_a_checkpoint_to_go_on_from(frames, tmp_path, monkeypatch):
    output, saved = tmp_path / "model.npz", tmp_path / "model.npz.checkpoint"

    def stop(*_):
        if saved.exists():
            raise KeyboardInterrupt

    for_steps(monkeypatch, 2)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(training, "_CHECKPOINTS", 0)
        train_contacts(frames, output, minutes=0.01, from_scratch=True, progress=stop)
    assert list(tmp_path.iterdir()) == [saved]
    train_contacts(frames, output, minutes=0.01, model=saved)
    assert "--from-scratch" in load_model(output).card["started_from"]["command"]


def test_bad_requests_are_refused_before_any_training(frames, tmp_path):
    with pytest.raises(OptionError, match="above 0"):
        train_contacts(frames, tmp_path / "model.npz", minutes=0)
    with pytest.raises(OptionError, match="leave out either"):
        train_contacts(frames, tmp_path / "model.npz", model=SHIPPED, from_scratch=True)
    with pytest.raises(InputError, match=r"0\.png: is damaged, or is not a Leadline model"):
        train_contacts(frames, tmp_path / "model.npz", model=frames / "0.png")
    with pytest.raises(OutputError, match="never overwritten"):
        train_contacts(frames, frames / "0.txt")


def test_without_the_extra_it_says_how_to_install_it(frames, tmp_path, monkeypatch):
    monkeypatch.setattr(extras, "find_spec", lambda _: None)
    with pytest.raises(LeadlineError, match=r"pip install .*\[train\]"):
        train_contacts(frames, tmp_path / "model.npz")
