"""One row for each grammar."""

from indict.tools.instrument.dialect import Dialect
from indict.tools.instrument.languages.c import CPP, C
from indict.tools.instrument.languages.csharp import CSHARP
from indict.tools.instrument.languages.go import GO
from indict.tools.instrument.languages.java import JAVA
from indict.tools.instrument.languages.javascript import JAVASCRIPT, TYPESCRIPT
from indict.tools.instrument.languages.php import PHP
from indict.tools.instrument.languages.python import PYTHON
from indict.tools.instrument.languages.rust import RUST

DIALECTS: dict[str, Dialect] = {
    "python": PYTHON,
    "javascript": JAVASCRIPT,
    "typescript": TYPESCRIPT,
    "php": PHP,
    "java": JAVA,
    "csharp": CSHARP,
    "go": GO,
    "rust": RUST,
    "c": C,
    "cpp": CPP,
}
