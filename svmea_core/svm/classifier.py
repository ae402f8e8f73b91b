"""The solver as a scikit-learn estimator."""

from numbers import Integral, Real
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, check_scalar, validate_data

from svmea_core.errors import InputError
from svmea_core.svm.machine import fit_machine
from svmea_core.svm.schemes import count_wins, task_codes, vote
from svmea_core.svm.spec import Kernel, Scheme, SvmSpec


class SVMClassifier(ClassifierMixin, BaseEstimator):
    """A soft-margin SVM.

    Parameters
    ----------
    C, gamma, degree, coef0, class_weight
        As in scikit-learn's SVC.
    kernel : {"rbf", "linear", "polynomial", "sigmoid"}
    scheme : {"ovo", "ova", "dag"}
        How two-class machines are combined when there are more classes: one against one, as SVC
        does; one against all; or the decision directed acyclic graph.

    Attributes
    ----------
    classes_ : ndarray
    machine_ : Machine
    support_ : ndarray
        The training rows of the support vectors; of identical rows, the first.
    """

    def __init__(
        self,
        *,
        C: float = 1.0,
        kernel: Kernel = "rbf",
        gamma: float | Literal["scale", "auto"] = "scale",
        degree: int = 3,
        coef0: float = 0.0,
        scheme: Scheme = "ovo",
        class_weight: dict[Any, float] | Literal["balanced"] | None = None,
    ) -> None:
        self.C = C
        self.kernel = kernel
        self.gamma = gamma
        self.degree = degree
        self.coef0 = coef0
        self.scheme = scheme
        self.class_weight = class_weight

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Train on finite numbers X, of shape (rows, columns), and their labels y."""
        values, labels = validate_data(self, X, y, dtype=np.float64)
        classes, codes = encode_labels(labels)
        spec = spec_of(self.get_params(), values)
        weights = compute_class_weight(self.class_weight, classes=classes, y=labels)
        self.machine_ = fit_machine(values, codes, len(classes), spec, weights)
        self.classes_, self.support_ = classes, self.machine_.rows
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The label of each row."""
        decisions = self._decisions(X)
        return self.classes_[vote(self.machine_.spec.scheme, decisions, len(self.classes_))]

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """With two classes, one value per row, positive for `classes_[1]`.

        With more, one score per row and class, highest for the predicted class. For "ovo" and
        "dag" it is the number of pairs the class wins, plus its margins squeezed into (-1/3, 1/3);
        the predicted class is then lifted clear of any that ties with it or beats it.
        """
        decisions = self._decisions(X)
        scores = class_scores(self.machine_.spec.scheme, decisions, len(self.classes_))
        return decisions[:, 0] if len(self.classes_) == 2 else scores

    def _decisions(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self, "machine_")
        return self.machine_.decision(validate_data(self, X, dtype=np.float64, reset=False))


def encode_labels(labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The classes, and each label's position among them."""
    check_classification_targets(labels)
    classes, codes = np.unique(labels, return_inverse=True)
    if len(classes) < 2:
        raise InputError("y holds only one class. Give rows of at least two classes.")
    return classes, codes


def class_scores(scheme: Scheme, decisions: np.ndarray, k: int) -> np.ndarray:
    """(rows, classes) scores from the tasks' decision values, highest for the class voted for."""
    margins = decisions @ task_codes(scheme, k)
    if k == 2:
        return margins
    if scheme == "ova":
        return decisions
    scores = count_wins(decisions, k) + margins / (3 * (1 + np.abs(margins)))
    predicted = vote(scheme, decisions, k)
    behind = np.flatnonzero(scores.argmax(axis=1) != predicted)
    scores[behind, predicted[behind]] = scores[behind].max(axis=1) + 1e-6
    return scores


def spec_of(parameters: dict[str, Any], values: np.ndarray) -> SvmSpec:
    """An estimator's SVM parameters, checked, with gamma worked out for these values."""
    gamma = parameters["gamma"]
    if gamma == "scale":
        gamma = 1 / (values.shape[1] * values.var()) if values.var() > 0 else 1.0
    elif gamma == "auto":
        gamma = 1 / values.shape[1]
    elif isinstance(gamma, str):
        raise InputError(f"gamma is {gamma!r}. Give 'scale', 'auto' or a number.")
    return SvmSpec(
        kernel=parameters["kernel"],
        scheme=parameters["scheme"],
        C=float(check_scalar(parameters["C"], "C", Real)),
        gamma=float(check_scalar(gamma, "gamma", Real)),
        degree=int(check_scalar(parameters["degree"], "degree", Integral, min_val=0)),
        coef0=float(check_scalar(parameters["coef0"], "coef0", Real)),
    )
