"""`Model.verify`: intervals that contain the exact results, and checks of a model against them."""

from pca._analysis.certificate.checks import compute_certificate
from pca._analysis.certificate.result import Certificate, Check

__all__ = ["Certificate", "Check", "compute_certificate"]
