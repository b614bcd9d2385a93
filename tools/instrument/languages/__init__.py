"""One row for each grammar."""

from indict.tools.instrument.dialect import Dialect
from indict.tools.instrument.languages.python import PYTHON

DIALECTS: dict[str, Dialect] = {
    "python": PYTHON,
}
