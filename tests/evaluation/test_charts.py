import pytest

from medner_spacy.evaluation.figures import loss_curves
from medner_spacy.pages.charts import Axis
from medner_spacy.pages.tables import TextTable


@pytest.mark.parametrize("make", [Axis.covering, Axis.logarithmic])
@pytest.mark.parametrize("values", [[1.0], [0.3, 0.3], [0.02, 0.5], [91.2, 92.9], [1e-6, 4e5]])
def test_an_axis_holds_its_values(make, values):
    axis = make("", values)
    assert 2 <= len(axis.ticks) <= 13
    assert all(0 <= axis.place(value, 0, 100) <= 100 for value in values)


@pytest.mark.parametrize(("loss", "n_dots"), [(0.0, 2), (float("nan"), 1), (None, 1)])
def test_losses_that_have_no_logarithm(loss, n_dots):
    history = [{"step": step, "train_loss": loss, "dev_loss": 0.1} for step in (0, 5)]
    assert loss_curves(history).count("<circle") == n_dots


def test_tables_align_chinese_and_keep_names_as_text():
    assert TextTable(["Label", "F1"], [["症状", "9.5"]]).plain() == "Label   F1\n症状   9.5"
    assert r"| a_b\|\<i\> |" in TextTable(["Run", "F1"], [["a_b|<i>", "1"]]).markdown()
