"""What defines an SVM before it sees any data."""

from dataclasses import dataclass
from typing import Literal, get_args

from svmea_core.errors import check_choice

Kernel = Literal["rbf", "linear", "polynomial", "sigmoid"]
Scheme = Literal["ovo", "ova", "dag"]


@dataclass(frozen=True)
class SvmSpec:
    """A soft-margin SVM. The kernels are those of LIBSVM:

    rbf         exp(-gamma |u - v|²)
    linear      u·v
    polynomial  (gamma u·v + coef0) ^ degree
    sigmoid     tanh(gamma u·v + coef0)
    """

    kernel: Kernel = "rbf"
    scheme: Scheme = "ovo"
    C: float = 1.0
    gamma: float = 1.0
    degree: int = 3
    coef0: float = 0.0

    def __post_init__(self) -> None:
        check_choice("kernel", self.kernel, get_args(Kernel))
        check_choice("scheme", self.scheme, get_args(Scheme))
