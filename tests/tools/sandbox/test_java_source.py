import pytest

from indict.tools.sandbox import syntax
from indict.tools.sandbox.languages.java_source import package_of, public_name, with_exits

DECOYS = '/*\npackage old.name;\npublic class Old {}\n*/\n{}\nclass B { String s = """\npackage x;\n"""; }'  # noqa: E501


@pytest.mark.parametrize(
    ("code", "package"),
    [
        (DECOYS.replace("{}\nclass", "class"), ""),
        (DECOYS.replace("{}\nclass", "package a . /* b */ c;\nclass"), "a.c"),
        ("@Deprecated package a.b;", "a.b"),
        ("package a.b\n\nclass KotlinTest { fun f() {} }", "a.b"),
    ],
)
def test_package_is_the_one_that_is_declared(code, package):
    assert package_of(code) == package


@pytest.mark.parametrize(
    ("code", "name"),
    [
        ("/*\npublic class Old {}\n*/ class A {} @Keep final public class B {}", "B"),
        ("class A { public class Inner {} }", None),
        ("public record Point(int x) {}", "Point"),
        ("public class Broken {\n  void f( {\n", "Broken"),
    ],
)
def test_file_is_named_for_its_public_type(code, name):
    assert public_name(syntax.parse("java", code)) == name


def test_only_real_exits_are_replaced():
    code = 'class A { void f() { g("System.exit(0)"); java.lang.System.exit(1); } }'
    assert with_exits(code, "H.end") == code.replace("java.lang.System.exit", "H.end")
