"""In each language: a draft, calls that it satisfies, and calls that it does not."""

from typing import NamedTuple

from indict.schema.calls import Call


class Sample(NamedTuple):
    code: str
    # Each is a call and what it returns. A "!" stands before the error that it raises.
    right: list[tuple[str, ...]]
    wrong: list[tuple[str, ...]]


def call_of(name, call, expected, setup=""):
    if expected.startswith("!"):
        return Call(name, call, raises=expected[1:], setup=setup)
    return Call(name, call, returns=expected, setup=setup)


SAMPLES = {
    "python": Sample(
        """
import asyncio
LIMIT = 3
class TooLong(ValueError): pass
def slug(text):
    if len(text) > 9: raise TooLong(text)
    return text.lower().replace(" ", "-")
def half(n): return n / 10 + 0.2
def is_even(n): return n % 2 == 0
def find(n): return {"found": None, "ok": True} if n else None
def format(n): return f"{n}-01-15"
async def later(n): return n
def upto(n): yield from range(n)
def read(path): return path.read_text()
class Stack:
    def __init__(self): self.items = []
    def size(self): return len(self.items)
""",
        [
            ('slug("A b")', "a-b"),
            ('slug("Two words")', '"two-words"'),
            ('slug("list")', "list"),
            ('slug("Slug")', "slug"),
            ('print(slug("A"))', "'a'"),
            ('assert slug("A") == "a", "lower"', ""),
            ("self.assertEqual(is_even(3), False)", ""),
            ("assert is_even(2)", ""),
            ('result = your_module.slug("A");', "a"),
            ('```python\nsolution.slug("A")\n```', "a"),
            ("find(1)", '{"found": null, "ok": true}'),
            ("find(0)", "null"),
            ("half(1)", "0.3"),
            ("format(2024)", "2024-01-15"),
            ("later(3)", "LIMIT"),
            ("await later(1)", "1"),
            ("asyncio.run(later(1))", "1"),
            ("upto(2)", "[0, 1]"),
            ("s = Stack(); s.items.append(1); s.size()", "1"),
            ("read(file)", "'a\\nb'", "file = tmp_path / 'f'\nfile.write_text('''a\nb''')"),
            ("slug('A')", "a", "from my_module import slug"),
            ("slug('much too long')", "!TooLong"),
            ("slug('much too long')", "!ValueError: too long"),
            ("slug(None)", "!any"),
        ],
        [("slug('A b')", "a b"), ("slug('a')", "!any"), ("slug('a')", "!ValueError")],
    ),
    "javascript": Sample(
        """
function slug(text) {
  if (text.length > 9) throw new RangeError(text);
  return text.toLowerCase().replace(" ", "-");
}
const later = async (n) => ({ n, ok: true });
class Stack { size() { return 0.1 + 0.2; } }
module.exports = { slug };
""",
        [
            ('slug("A b")', "a-b"),
            ("console.log(utils.slug('A'));", "'a'"),
            ("assert.strictEqual(slug('A'), 'a')", ""),
            ("later(1)", '{"n": 1, "ok": True}'),
            ("stack.size()", "0.3", "const stack = new Stack()"),
            ("slug('A')", "a", "const { slug } = require('./your-module');"),
            ("slug('much too long')", "!RangeError"),
            ("slug(null)", "!any"),
        ],
        [("slug('A b')", "a b"), ("slug('a')", "!any")],
    ),
    "typescript": Sample(
        """
export function slug(text: string): string {
  if (text.length > 9) throw new RangeError(text);
  return text.toLowerCase().replace(" ", "-");
}
enum Size { Small, Large }
const sizeOf = <T,>(items: T[]): Size => (items.length > 1 ? Size.Large : Size.Small);
""",
        [
            ('slug("A b")', "a-b"),
            ("sizeOf<number>([1, 2])", "Size.Large"),
            ("slug(text)", "a", "const text: string = 'A';"),
            ("slug('much too long')", "!RangeError"),
        ],
        [("slug('A b')", "a b"), ("slug('a')", "!any")],
    ),
    "c": Sample(
        """
#include <stdbool.h>
#include <stddef.h>
const char *name(int n) { return n == 1 ? "one two" : NULL; }
int parse(const char *text) { return text[0] == '7' ? 7 : -1; }
double half(int n) { return n / 10.0 + 0.2; }
bool even(int n) { return n % 2 == 0; }
int main(void) { return 0; }
""",
        [
            ("name(1)", "one two"),
            ("name(2)", "null"),
            ("parse('7 up')", "7"),
            ("parse(text)", "-1", 'char text[] = "x"'),
            ("half(1)", "0.3"),
            ("even(2)", "True"),
            ("name(2)", "!any"),
            ('parse("x")', "!EINVAL"),
            ("even(1)", "!any"),
        ],
        [("name(2)", "two"), ("name(1)", "!any")],
    ),
    "cpp": Sample(
        """
#include <stdexcept>
#include <string>
#include <vector>
std::string name(int n) { if (n != 1) throw std::out_of_range("n"); return "one"; }
std::vector<int> upto(int) { return {0, 1}; }
""",
        [("name(1)", "one"), ("upto(2)", "[0, 1]"), ("name(2)", "!out_of_range")],
        [("name(1)", "two"), ("name(1)", "!any")],
    ),
    "java": Sample(
        """
import java.util.*;
public class Names {
    static String name(int n) { if (n != 1) throw new IllegalArgumentException(); return "one"; }
    long twice(int n) { return 2L * n; }
    static int[] upto(int n) { return new int[] {0, 1}; }
}
""",
        [
            ("name(1)", "one"),
            ("Solution.name(1)", "'one'"),
            ("twice(50)", "100"),
            ("names.twice(1)", "2", "Names names = new Names()"),
            ("Names.upto(2)", "[0, 1]"),
            ("name(2)", "!IllegalArgumentException"),
            ("name(2)", "!any"),
        ],
        [("name(1)", "two"), ("name(1)", "!any")],
    ),
    "csharp": Sample(
        """
using System;
using System.Threading.Tasks;
namespace Shop {
    public class Names {
        public static string Name(int n) { if (n > 1) throw new ArgumentException(); return "one"; }
        public async Task<long> Twice(int n) { await Task.Yield(); return 2L * n; }
        public static int[] Upto(int n) { return new[] {0, 1}; }
    }
}
""",
        [
            ("Name(1)", "one"),
            ("await Twice(2)", "4"),
            ("Names.Upto(2)", "[0, 1]"),
            ("Name(2)", "!ArgumentException"),
        ],
        [("Name(1)", "two"), ("Name(1)", "!any")],
    ),
    "php": Sample(
        """<?php
function name(int $n) { if ($n != 1) throw new InvalidArgumentException(); return 'one $'; }
function record() { return ['a' => [1, null]]; }
function half($n) { return $n / 2.0; }
""",
        [
            ("name(1)", "one $"),
            ("record()", '{"a": [1, null]}'),
            ("half($n)", "2", "$n = 4"),
            ("name(2)", "!InvalidArgumentException"),
            ("name(2)", "!any"),
        ],
        [("name(1)", "two"), ("name(1)", "!any")],
    ),
    "rust": Sample(
        """
pub enum Problem { Unknown(u8), Other }
pub fn name(n: u8) -> Result<String, Problem> {
    if n == 1 { Ok("one".into()) } else { Err(Problem::Unknown(n)) }
}
fn first(text: &str) -> Option<char> { text.chars().next() }
fn upto(n: u8) -> Vec<u8> { assert!(n < 9); (0..n).collect() }
""",
        [
            ("name(1)", "one"),
            ("solution::name(1)", 'Ok("one")'),
            ("first('ab')", "Some('a')"),
            ('first("")', "null"),
            ("upto(2)", "[0, 1]"),
            ("name(2)", "!Problem::Unknown"),
            ("upto(9)", "!any"),
        ],
        [("name(1)", "two"), ("name(1)", "!any"), ("upto(1)", "!any")],
    ),
    "go": Sample(
        """
package names

import "errors"

var ErrUnknown = errors.New("unknown")

func Name(n int) (string, error) {
	if n != 1 {
		return "", ErrUnknown
	}
	return "one", nil
}
func Upto(text string) []int64 { return []int64{0, 1} }
""",
        [
            ("Name(1)", "one"),
            ("names.Name(1)", '"one", nil'),
            ('Upto(strings.Repeat("a", n))', "[0, 1]", "n := 2"),
            ("Name(2)", "!ErrUnknown"),
            ("Name(2)", "!any"),
        ],
        [("Name(1)", "two"), ("Name(1)", "!any"), ("Name(2)", '""')],
    ),
}
