import numpy as np
import pytest
from sklearn.ensemble import GradientBoostingClassifier

from kyc.domain.triage.forest import Forest


@pytest.mark.parametrize("seed", range(3))
def test_a_forest_read_back_from_json_gives_the_librarys_chances_and_names_what_mattered(seed):
    table = np.random.default_rng(seed).normal(size=(600, 4))
    fitted = GradientBoostingClassifier(subsample=0.7, random_state=seed).fit(table[:400], table[:400, 2] > 0.8)
    stored = Forest.of(fitted).model_dump_json()
    shares, added = Forest.model_validate_json(stored).explain(table[400:])
    assert shares == pytest.approx(fitted.predict_proba(table[400:])[:, 1])
    assert set(added[shares > 0.7].argmax(axis=1)) == {2}
