import pytest

from leadline.formats.labels.boxes import kind_of

NAMES = {
    "mine_like": ["0", "MILCO", "mine_like", "Mine-like", "mines", "SeaMine", "UXO", "mine2"],
    "object": ["1", "7", "NOMBO", "non-mine", "not a mine", "Non_Mine_Like", "tyre", "mineral", "rock 0"],
    "wreck": ["wreck", "Shipwreck", "ship", "aircraft", "airplane", "large_structure"],
    None: ["clutter", "Background", "sand ripples", "false_alarm", "shadow"],
}


@pytest.mark.parametrize("kind", NAMES)
def test_a_class_is_known_by_its_words(kind):
    assert {name: kind_of(name) for name in NAMES[kind]} == dict.fromkeys(NAMES[kind], kind)
