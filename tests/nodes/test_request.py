import pytest

from indict.nodes.request.conversation import is_follow_up
from indict.nodes.request.language import guess_language, infer_language

PREVIOUS = {"request": {"language": "python"}, "code": "def add(a, b):\n    return a + b"}


@pytest.mark.parametrize(
    ("task", "language"),
    [
        ("Write a function in C that copies a string.", "c"),
        ("Write a C function that sends a packet.", "c"),
        ("Write a c++ code that reads a file", "cpp"),
        ("Write a C# program.", "csharp"),
        ("A Java class for orders", "java"),
        ("Write a JavaScript function", "javascript"),
        ("An upload handler for Node.js", "javascript"),
        ("An Express handler in TypeScript", "typescript"),
        ("A Node.js script, typed with TypeScript", "typescript"),
        ("Write Button.tsx", "typescript"),
        ("Port this TypeScript to JavaScript", "javascript"),
        ("Write a Go HTTP handler", "go"),
        ("Port this Python function to Rust.", "rust"),
        ("A Flask endpoint that compiles C code", "python"),
        ("Go through a list and sum it.", None),
        ("Convert degrees F to degrees C.", None),
        ("Write f(a, b, c) that returns the values in c plus one.", None),
        ("Move a file from folder A to C:", None),
    ],
)
def test_language_is_inferred_from_the_task(task, language):
    assert infer_language(task, None) == language


@pytest.mark.parametrize(
    ("source", "language"),
    [
        ("from solution import add", "python"),
        ("const { add } = require('./solution');", "javascript"),
        ('#include <assert.h>\n#include "solution.c"', "c"),
        ("#include <cassert>", "cpp"),
        ("use super::*;\n#[test]\nfn adds() {}", "rust"),
        ("package main\n", "go"),
        ("export const add = (a: number, b: number) => a + b;", "typescript"),
        ("export const A = ({ n }: Props) => <b>{n}</b>;", "typescript"),
        ("type Id = string;", "typescript"),
        ("import fs from 'fs';\nexport function read(name: string) {\n  if (name", "typescript"),
        ("import fs from 'fs';\nexport function read(name) {\n  if (name", "javascript"),
        ("package org.app;\nimport java.io.File;\npublic class A {\n  void f() {", "java"),
        ("using System;\npublic class A {\n  public int N { get; set; }", "csharp"),
        ("#include <iostream>\nusing namespace std;\nint main() { stray words }", "cpp"),
        ("import os\n\ndef read(name", "python"),
        ("package app;\npublic class A {}", "java"),
        ("using System;\npublic class A {}", "csharp"),
        ("<?php require 'solution.php';", "php"),
    ],
)
def test_language_is_inferred_from_the_users_code(source, language):
    assert infer_language("Add two numbers.", source) == language


@pytest.mark.parametrize(
    ("task", "language"),
    [
        ("Explain how TLS works.", "text"),
        ("Write a short essay on tides.", "text"),
        ("Write an email validator.", "python"),
        ("What is a function that sorts a list?", "python"),
        ("Reverse a string.", "python"),
    ],
)
def test_task_that_names_no_language_is_python_or_prose(task, language):
    assert guess_language(task) == language


@pytest.mark.parametrize(
    ("task", "follows"),
    [
        ("now make it async", True),
        ("Thanks! Also handle strings.", True),
        ("Port it to Rust", True),
        ("add should accept three numbers", True),
        ("Write a docstring for it", True),
        ("Write a function that parses a date and returns it.", False),
        ("Now write a function that reverses a string.", False),
        ("Make a CLI that counts words.", False),
        ("Sort a list of names.", False),
        ("Explain how TLS works.", False),
    ],
)
def test_follow_up_is_told_from_a_new_task(task, follows):
    assert is_follow_up(task, PREVIOUS) == follows


DOCUMENTED = 'def run(x):\n    """Reads a\n    public class A {}\n    """\n    return x\n'
PYTHON = "import html\n\ndef show(x):\n    return x\n"
PLAIN_C = "#include <stdio.h>\nint add(int a, int b) { return a + b; }\n"


@pytest.mark.parametrize(
    ("task", "source", "language"),
    [
        ("Fix this Python module", DOCUMENTED, "python"),
        ("Fix it.", DOCUMENTED, "python"),
        ("Fix it.", DOCUMENTED.replace("(x):", "(x)"), "python"),
        ("Fix it.", 'TAG = "<?php"\ndef f():\n    return TAG\n', "python"),
        ("Fix it.", 'C = """\n#include <a.h>\n"""\ndef f():\n    return C\n', "python"),
        ("Fix it.", "# like Console.WriteLine\ndef f():\n    pass\n", "python"),
        ("Fix it.", "const t = `\npackage main\ndef f(x):\n`;\n", "javascript"),
        ("Fix it.", "/* public class A */\nfunction f(x) { return x; }\n", "javascript"),
        ("Fix it.", "/*\n#include <a.h>\n*/\npub fn f() -> u8 { 1 }\n", "rust"),
        ("Fix it.", 'public class A { String s = "Console.Write"; }', "java"),
        ("Fix it.", "public class A { public string Name() { return null; } }", "csharp"),
        ("Fix it.", 'package a\n\nconst s = "<?php"\n', "go"),
        ("Fix it.", "#include <stdio.h>\nstd::string f() { return {}; }\n", "cpp"),
        ("Fix it.", "<h1>Hi</h1>\n<?php echo 1;", "php"),
        ("Fix it.", "int add(int a, int b) { return a + b; }", "c"),
        ("Fix this C++ code.", PLAIN_C, "cpp"),
        ("The C++ function overflows.", PLAIN_C, "cpp"),
        ("Fix the overflow in add.cpp", PLAIN_C, "cpp"),
        ("Fix this TypeScript module.", "export const n = 1;", "typescript"),
        ("Review this C# class.", "public class A { }", "csharp"),
        ("Fix this Python script.", "let = 1\nconst x\n", "python"),
        ("Port this Python to Rust", PYTHON, "rust"),
        ("Port this Python to Rust", "use super::*;\n#[test]\nfn adds() {}", "rust"),
        ("Rewrite it in Go.", PYTHON, "go"),
        ("Translate this function from Python to Java.", PYTHON, "java"),
        ("Escape JavaScript in this function", PYTHON, "python"),
        ("Make the output safe to use in JavaScript.", PYTHON, "python"),
        ("Convert the output to JavaScript.", PYTHON, "python"),
        ("Stop it from serving shell.php", PYTHON, "python"),
        ("Fix this JavaScript injection.", PYTHON, "python"),
        ("Make it as fast as C code.", PYTHON, "python"),
        ("Java calls this. Fix the overflow.", PLAIN_C, "c"),
        ("Write main.go, which prints the date.", None, "go"),
        ("Write a Python script that minifies app.js", None, "python"),
    ],
)
def test_stated_language_wins_and_comments_and_strings_give_no_sign(task, source, language):
    assert infer_language(task, source) == language


NEW_TASKS = [
    "Remove duplicates from a list in Python",
    "Remove duplicates from a list",
    "Remove the vowels from a string.",
    "Remove comments from a C file",
    "Add two numbers",
    "add two matrices",
    "Add up the digits of a number",
    "Add days to a date",
    "Add logging to a Flask app",
    "Fix a broken URL string",
    "Make change for an amount with the fewest coins",
    "Change a string to title case",
    "Rename all files in a folder by date",
    "Drop rows with missing values from a CSV file",
    "Update a nested dictionary",
    "Simplify a fraction",
    "Use Dijkstra's algorithm to find the shortest path in a graph",
    "Handle file uploads in a web server",
    "Return the nth Fibonacci number",
    "Replace spaces with dashes in a title",
    "Reverse a string and print it",
    "Now sort a list of names",
    "Parse a date and add one week",
    "Delete a node from a binary search tree",
    "Write a function that takes a string and returns the length of it",
    "Remove punctuation from text",
    "Make change with the fewest coins",
    "Remove HTML tags in JavaScript",
]
FOLLOW_UPS = [
    "now handle negative numbers",
    "remove the print",
    "add type hints",
    "rename it to total",
    "Add a docstring",
    "Add a third parameter",
    "Add a timeout",
    "add support for floats",
    "Add a check for an empty list",
    "Handle the case of an empty list",
    "Fix the bug",
    "Fix the off-by-one error",
    "Use a loop instead",
    "use recursion",
    "Raise a ValueError for a string",
    "Return None for an invalid input",
    "Change the return type to a tuple",
    "Make it work on a list",
    "Make the function faster",
    "Rewrite it in Go",
    "Don't use a global",
    "That fails for a large number",
    "Support strings too",
    "Can you make add faster?",
    "add() crashes on a string",
    "Make sure the result is an int",
    "What about floats?",
    "Convert the result to a string",
]


@pytest.mark.parametrize("task", NEW_TASKS + FOLLOW_UPS)
def test_task_that_brings_its_own_input_is_new_whatever_its_verb(task):
    assert is_follow_up(task, PREVIOUS) == (task in FOLLOW_UPS)
