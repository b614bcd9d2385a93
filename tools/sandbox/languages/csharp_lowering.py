"""Everyday modern C#, rewritten into the C# 7 that Mono's compiler reads.

This is kept for those who have only Mono, and is not extended: newer code needs the .NET SDK.
"""

import re

from indict.tools.sandbox import syntax
from indict.tools.sandbox.languages.csharp_source import with_block_namespace


def lower(code: str, main_class: str) -> str:
    """`code` with the same meaning. Statements outside a class go into `main_class`."""
    if syntax.syntax_error(syntax.parse("csharp", code), exact=True):
        return code
    for step in (_small_forms, _using_declarations, with_block_namespace):
        code = step(code)
    return _top_level_statements(code, main_class)


def _small_forms(code: str) -> str:
    root = syntax.parse("csharp", code)
    references = {"string", "object", "String", "Exception", "List", "Dictionary"}
    references |= {syntax.name_of(node) for node in syntax.find(root, {"class_declaration"})}
    edits = []
    for node in syntax.walk(root):
        kind, text, parts = node.kind(), node.text(), node.children()
        if (
            kind == "nullable_type"
            and (text.endswith("]?") or re.split(r"\W", text)[0] in references)
        ) or (kind == "postfix_unary_expression" and parts[-1].text() == "!"):
            edits.append((parts[-1], ""))
        elif kind == "is_pattern_expression" and parts[-1].text() == "not null":
            edits.append((node, f"!object.ReferenceEquals({parts[0].text()}, null)"))
        elif kind == "preproc_nullable":
            edits.append((node, ""))
        elif kind == "implicit_object_creation_expression":
            around = node.ancestors()[:2]
            holder = around[0] if around[0].kind() == "property_declaration" else around[-1]
            if holder.kind() in ("variable_declaration", "property_declaration"):
                edits.append((parts[0], f"new {syntax.text_of(holder, 'type').rstrip('?')}"))
    return syntax.edit(code, edits)


def _using_declarations(code: str) -> str:
    edits = []
    for block in syntax.find(syntax.parse("csharp", code), {"block"}):
        found = [
            node
            for node in block.children()
            if node.kind() == "local_declaration_statement" and node.children()[0].text() == "using"
        ]
        for node in found:
            edits += [(node.children()[0], "using ("), (node.children()[-1], ") {")]
        edits.append((block.children()[-1], "}" * (len(found) + 1)))
    return syntax.edit(code, edits)


def _top_level_statements(code: str, main_class: str) -> str:
    nodes = syntax.outermost(syntax.parse("csharp", code), {"global_statement"})
    if not nodes:
        return code
    methods, statements = [], []
    for node in nodes:
        if node.children()[0].kind() == "local_function_statement":
            head, bracket, rest = node.text().partition("(")
            head = re.sub(r"\b(public|private|internal|static)\s+", "", head)
            methods.append(f"public static {head}{bracket}{rest}")
        else:
            statements.append(node.text())
    if statements:
        body = "\n".join(statements)
        returned = "async Task<int>" if "await " in body else "int"
        methods.insert(0, f"static {returned} Main(string[] args) {{ {body}\nreturn 0; }}")
    wrapped = "\n".join([f"public class {main_class} {{", *methods, "}"])
    edits = [(nodes[0], wrapped), *((node, "") for node in nodes[1:])]
    return _using_declarations(syntax.edit(code, edits))
