"""Histograms, spheres and matrices through the command line."""

from pathlib import Path

import numpy as np
import pytest


def test_a_negative_weight_extrapolates_a_histogram(bary):
    spikes = "0 1 0 0 0\n0 0 1 0 0\n"
    assert bary("decode - --space histogram --set loss=wasserstein --weights=-1,2", stdin=spikes) == "0,0,0,1,0\n"


@pytest.mark.parametrize(
    ("space", "row"), [("histogram", "1 -1 0 1"), ("histogram", "0 0 0 0"), ("spd", "1 2 2 1"), ("sphere", "0 0 0 0")]
)
def test_a_bad_output_is_refused_with_its_line(bary, space, row):
    Path("outputs.txt").write_text(f"1 0 0 1\n\n{row}\n")
    assert "outputs.txt:3" in bary.error("decode outputs.txt --space", space)


@pytest.mark.parametrize("loss", ["hellinger", "wasserstein", "sinkhorn", "entropic", "fisher", "kde"])
def test_each_loss_learns_a_moving_bump_under_a_cost_that_the_model_keeps(bary, loss):
    places = np.arange(6)
    np.savetxt("cost.txt", (places[:, None] - places) ** 2)
    for name, centres in [("train.csv", np.linspace(0, 5, 41)), ("test.csv", np.array([1.05, 3.95]))]:
        np.savetxt(name, np.c_[centres, np.exp(-((places - centres[:, None]) ** 2))], delimiter=",")
    bary("train train.csv --target last:6 --space histogram --set cost=cost.txt -m model --set", f"loss={loss}")
    Path("cost.txt").unlink()
    assert bary.json("eval test.csv -m model")["metrics"]["transport_cost"] < 0.4  # the mean bump costs 3


def test_places_are_not_taken_for_a_vector(bary):
    Path("places.csv").write_text("x,Lat,Lon\n1,48.9,2.4\n2,35.7,139.7\n")
    assert "coordinates=latlon" in bary.error("train places.csv --target last:2 --space sphere -m model")
