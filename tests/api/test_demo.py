import leadline


def test_the_demo_leaves_its_raw_lines_beside_a_whole_survey(tmp_path):
    result = leadline.demo(tmp_path / "demo")
    assert {"raw", "depth.tif", "mosaic.tif", "contacts.gpkg", "report.html", "survey.json"} <= {
        path.name for path in result.output.iterdir()
    }
    assert 0.005 < result.counts.newly_rejected / result.counts.soundings < 0.03
