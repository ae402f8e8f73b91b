"""What the published methods share as scikit-learn estimators."""

from dataclasses import dataclass
from numbers import Integral
from typing import Self, get_args

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import (
    check_consistent_length,
    check_is_fitted,
    check_scalar,
    validate_data,
)

from svmea_core.data.cohort import Attribute, Cohort
from svmea_core.data.scaling import Scaling
from svmea_core.errors import check_choice
from svmea_core.svm.classifier import encode_labels
from svmea_core.svm.fitting import Training, prepare
from svmea_core.svm.recipe import Objective, Recipe
from svmea_core.work import Work, finish

_UNROUNDED = 30  # decimals: plain arrays state no precision for prototypes to be rounded to


@dataclass(kw_only=True, repr=False, eq=False)
class MethodClassifier(ClassifierMixin, BaseEstimator):
    """A method that imputes and scales its own training rows, as the sources prescribe.

    Parameters
    ----------
    balanced : bool
        Count every class equally. The sources count every row equally.
    scaling : str
        "minmax", "robust" or "rank".
    max_rows : int, optional
        A larger table is sampled, and weights restore the classes' shares.
    random_state : int, RandomState or None

    Attributes
    ----------
    classes_, attributes_
        The classes, and the mask of the attributes that the model reads.
    """

    balanced: bool = False
    scaling: Scaling = "minmax"
    max_rows: int | None = None
    random_state: int | np.random.RandomState | None = 0

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Train on numbers X, with NaN where missing. Rows that share a group are one patient."""
        values, labels = validate_data(self, X, y, dtype=np.float64, ensure_all_finite="allow-nan")
        check_consistent_length(values, groups)
        classes, codes = encode_labels(labels)
        rows = np.arange(len(values))
        cohort = Cohort(
            attributes=tuple(Attribute(f"x{j}", decimals=_UNROUNDED) for j in range(len(values.T))),
            values=values,
            classes=tuple(map(str, classes)),
            labels=codes,
            positive=len(classes) - 1,
            groups=rows if groups is None else np.unique(groups, return_inverse=True)[1],
            rows=rows,
        )
        finish(self.fitting(cohort))
        self.classes_ = classes
        return self

    def fitting(self, cohort: Cohort) -> Work[Self]:
        """`fit` for a cohort, as work that can be cancelled. A category stays one attribute."""
        check_choice("scaling", self.scaling, get_args(Scaling))
        if self.max_rows is not None:
            self._check_counts("max_rows", least=2)
        seed = int(check_random_state(self.random_state).randint(2**31))
        objective: Objective = "balanced_accuracy" if self.balanced else "accuracy"
        recipe = Recipe(objective, scaling=self.scaling, seed=seed)
        training = prepare(cohort, recipe, self.max_rows or len(cohort))
        self.attributes_ = yield from self._learn(training, np.random.default_rng(seed))
        self.classes_ = np.arange(len(cohort.classes))
        self.n_features_in_ = len(cohort.attributes)
        return self

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """With two classes, one value per row, positive for `classes_[1]`; else one per class."""
        scores = self.class_scores(X)
        return (scores[:, 1] - scores[:, 0]) / 2 if len(self.classes_) == 2 else scores

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The label of each row."""
        scores = self.class_scores(X)
        return self.classes_[scores.argmax(axis=1)]

    def class_scores(self, X: ArrayLike) -> np.ndarray:
        """(rows, classes), highest for the predicted class. They are no probabilities."""
        check_is_fitted(self, "attributes_")
        values = validate_data(
            self, X, dtype=np.float64, ensure_all_finite="allow-nan", reset=False
        )
        return self._scores(values)

    def _learn(self, training: Training, rng: Generator) -> Work[np.ndarray]:
        """Set the fitted model and return the mask of the attributes that it reads."""
        raise NotImplementedError

    def _scores(self, values: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def _check_counts(self, *names: str, least: int = 1) -> None:
        for name in names:
            check_scalar(getattr(self, name), name, Integral, min_val=least)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
