import numpy as np
import pytest

from leadline.substrate.patches import UNLABELLED, Lesson, Patches

torch = pytest.importorskip("torch")


def test_unlabelled_cells_count_for_nothing_in_the_loss():
    from leadline.substrate.teaching import overlap_loss

    logits = torch.randn(1, 3, 4, 8, generator=torch.Generator().manual_seed(0))
    truth = torch.tensor([0, 1, 1, 0, *[UNLABELLED] * 4]).expand(1, 4, 8)
    assert overlap_loss(logits, truth).item() == pytest.approx(
        overlap_loss(logits[..., :4], truth[..., :4]).item()
    )


def test_patches_are_turned_with_their_labels_and_context():
    blocks = np.random.default_rng(5).integers(0, 4, (16, 16))
    truth = np.kron(blocks, np.ones((8, 8), int))
    patches = Patches([Lesson(truth[None], blocks[None], truth)], np.array([[0, 64, 64]]), seed=0)
    measures, context, labels = map(np.concatenate, zip(*(patches.batch() for _ in range(6)), strict=True))
    np.testing.assert_array_equal(measures[:, 0], labels)
    np.testing.assert_array_equal(context[:, 0], labels[:, ::8, ::8])
    assert len(np.unique(labels, axis=0)) == 8
