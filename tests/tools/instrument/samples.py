"""A program in each language, in the forms that are awkward to rewrite, with strict flags.

A function's name says what a run does to it: `bad` is entered and fails, `idle` is never entered,
and any other succeeds. Those named `value` are hollowed, and `last` is tripped.
"""

import shlex
from dataclasses import dataclass

from indict.tools.sandbox.toolchain import template


@dataclass(frozen=True)
class Sample:
    language: str
    path: str
    command: str
    code: str
    # What it prints before it calls `last`, as it is and when hollowed.
    printed: str
    hollow: str


PYTHON = '''\
"""The module."""
from __future__ import annotations
class Cart:
    def __init__(self): self.items = [1]
    @property
    def value_size(self):
        """The size."""
        if self.items:
            return len(self.items)
def value_pair(): return 1, "a"
def value_cart(): return Cart()
def value_maybe(x):
    try:
        return {"id": x} if x else None
    finally:
        pass
def value_numbers():
    yield 1
    raise KeyError
async def value_later(): return [1.5]
value_short = lambda x: x + "b"
def ends_in_loop(xs):
    for x in xs:
        if x: break
def ends_in_branch(x):
    with open(__file__) as file:
        if x: raise KeyError
def ends_in_while(x):
    while x: x -= 1
def only_a_docstring():
    """Nothing."""
def caller():
    return sys._getframe(1).f_lineno
def bad_loop(xs):
    for x in xs:
        1 / x
def bad_return(): return 1 / 0
def bad_generator():
    yield 1 / 0
def idle(): pass
def last(): print("end")
import asyncio, os, sys
from unittest import mock; from functools import partial
with mock.patch.dict(os.environ, clear=True), mock.patch("os.open"), mock.patch("builtins.open"):
    ends_in_loop([0]), ends_in_branch(0), ends_in_while(2), only_a_docstring(), value_maybe(0)
    os.chdir("/")
for call in (partial(bad_loop, [1, 0]), bad_return, bad_generator().__next__):
    try: call()
    except ZeroDivisionError: pass
print(Cart().value_size, value_pair(), value_cart().items, value_maybe(1), next(value_numbers()))
print(asyncio.run(value_later()), value_short("a"), caller(), Cart.value_size.__doc__, __doc__)
last()
'''

JAVASCRIPT = """\
#!/usr/bin/env node
"use strict"
const fs = require("fs")
fs.openSync = fs.appendFileSync = null
class Base {}
class Cart extends Base {
  constructor() { super(); this.items = [1] }
  get valueSize() { return this.items.length }
}
const valueRecord = (id) => ({ id })
exports.valueCart = function () { return new Cart() }
async function valueLater() { return Promise.resolve("a") }
function valuePromise() { return Promise.resolve([true, false]) }
function* valueNumbers() { yield 1; throw new Error() }
function early(x) { if (x) return; else x++ }
function empty() {}
function isStrict() { return this === undefined }
function badReturn() { return null.x }
async function badLater() { return Promise.reject(new Error()) }
function badPromise() { return Promise.reject(new Error()) }
function idle() {}
function last() { console.log("end") }
async function main() {
  early(1), empty()
  for (const call of [badReturn, badLater, badPromise]) try { await call() } catch {}
  const cart = exports.valueCart()
  console.log(JSON.stringify([cart instanceof Cart, cart.items, cart.valueSize, valueRecord(1)]))
  console.log(await valueLater(), (await valuePromise()).length, valueNumbers().next().value)
  console.log(isStrict(), new Error().stack.match(/:(\\d+):/)[1])
  last()
}
main()
"""

MODULE = """\
import { sep } from "node:path";
const process = null;
export const valueJoin = (a) => a + sep;
export default function last() { console.log("end"); }
console.log(valueJoin("a"));
last();
"""

PHP = """\
<?php
declare(strict_types=1);
namespace Shop\\Carts;
use RuntimeException;
/** The cart. */
final class Cart {
    public array $items = [1];
    public function valueSize(): int { return count($this->items); }
    public function &items(): array { return $this->items; }
}
function valueRecord($id) { return $id ? ['id' => $id] : null; }
function valueCart(): Cart { return new Cart(); }
function valueNumbers() { yield 'k' => 1; }
$valueShort = fn(string $x): string => $x . 'b';
function early(bool $x): void { if ($x) return; else echo 'x'; }
function page(): void { ?>it's <?= 1 ?> page <?php }
function badReturn(): int { return intdiv(1, 0); }
function idle(): never { throw new RuntimeException(); }
function last() { echo "end\\n"; }
putenv('INDICT_MARKS');
early(true); page(); valueRecord(0);
try { badReturn(); } catch (\\Error $error) {}
$cart = valueCart(); $items = &$cart->items(); $items[] = 2;
echo json_encode([$cart->valueSize(), valueRecord(1), valueNumbers()->current(), $valueShort('a')]);
echo ' ', __LINE__, ' ', (new \\ReflectionClass($cart))->getDocComment(), "\\n";
last();
?>
"""

JAVA = """\
import java.util.*;
public class Main {
    static class Cart {
        final int size;
        Cart() { this(1); }
        Cart(int size) { this.size = size; }
    }
    interface Shape { double area(); }
    static long valueSize() { return 1; }
    static Map<String, List<Integer>> valueMap() { return new HashMap<>(); }
    static Optional<String> valueMaybe() { return Optional.empty(); }
    static byte[][] valueBytes() { return new byte[][] {{1}}; }
    static Cart valueCart() { return new Cart(); }
    static Shape valueShape() { return () -> 1; }
    static final java.util.function.Function<Integer, String> valueShort = x -> x.toString();
    static void empty() {}
    static int badReturn() throws java.io.IOException { throw new java.io.IOException(); }
    static void idle() { while (true) {} }
    static void last() { System.out.println("end"); }
    public static void main(String[] arguments) {
        Runnable nested = () -> empty();
        nested.run();
        try { badReturn(); } catch (java.io.IOException expected) {}
        System.out.println(valueSize() + " " + valueMap() + " " + valueMaybe());
        System.out.println(valueBytes()[0][0] + " " + valueCart().size + " " + valueShape().area());
        System.out.print(valueShort.apply(1) + " ");
        System.out.println(new Error().getStackTrace()[0].getLineNumber());
        last();
    }
}
"""

CSHARP = """\
using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading.Tasks;
Func<int, int> valueShort = x => x + 1;
try { Shop.Till.BadReturn(); } catch (FormatException) {}
try { await Shop.Till.BadLater(); } catch (FormatException) {}
var cart = new Shop.Cart(1) { Name = "ab" };
Console.WriteLine($"{cart.ValueSize} {cart.Name} {ValueCart().Count} {Shop.Till.ValueMap().Count}");
Console.WriteLine($"{ValueParse("x", out _)} {Shop.Till.ValueNumbers().First()}");
Console.WriteLine($"{await ValueLater()} {valueShort(1)} {(await ValueSoon())[0].X}");
Last();
static Shop.Cart ValueCart() => new(1) { Name = "" };
bool ValueParse(string text, out int number) { return int.TryParse(text, out number); }
async Task<string?> ValueLater() { await Task.Yield(); return "a"; }
ValueTask<List<Shop.Point>> ValueSoon() => new([new(3)]);
void Last() => Console.WriteLine("end");
namespace Shop {
record Point(int X);
class Cart(int size) {
    public int Count;
    public int ValueSize => size;
    public required string Name { get => "a"; init => Count = value.Length + 1; }
}
class Till {
    static Till() { }
    public static IDictionary<string, int[]> ValueMap() { return new Dictionary<string, int[]>(); }
    public static IEnumerable<int> ValueNumbers() { yield return 1; }
    public static int BadReturn() => throw new FormatException();
    public static async Task BadLater() { await Task.Yield(); throw new FormatException(); }
    static void Idle() {}
}
}
"""
# The sandbox's own script, since MSBuild would take four times as long.
_CSC = template("csharp-build", harness=".")

GO = """\
package main

import (
	"errors"
	"fmt"
	"io"
	"strconv"
)

type Cart struct{ Items []int }

func (c *Cart) ValueSize() int           { return len(c.Items) }
func valueCart() (*Cart, error)          { return &Cart{}, nil }
func valueParse(s string) (_ int, err error) { return strconv.Atoi(s) }
func valueReader() io.Reader             { return nil }

var valueShort = func() map[string]bool { return nil }

func recovers() {
	for i := 0; i < 1; i++ {
		defer func() { _ = recover() }()
	}
	defer duringPanic()
	badPanic()
}
func duringPanic()              {}
func badPanic() int             { return []int{}[len(errors.New("a").Error())] }
func badError() (string, error) { return "", errors.New("no") }
func idle()                     {}
func last()                     { fmt.Println("end") }
func main() {
	recovers()
	_, _ = badError()
	cart, _ := valueCart()
	fmt.Println(cart.Items, cart.ValueSize(), valueReader() != nil, valueShort())
	fmt.Println(valueParse("1"))
	last()
}
"""

RUST = """\
#![deny(warnings, unused_qualifications, unused_results)]
use std::collections::BTreeMap;
use std::num::ParseIntError;
type Parsed<T> = Result<T, ParseIntError>;
#[derive(Debug)]
struct Cart { items: Vec<u8> }
struct SearchResult(u8);
impl Cart {
    fn value_new() -> Self { Cart { items: vec![1] } }
    fn value_first(&mut self) -> Result<&mut u8, Box<dyn std::error::Error>> {
        if self.items.is_empty() { return Err("empty".into()); }
        Ok(&mut self.items[0])
    }
}
mod inner {
    pub fn value_maybe(text: &str) -> Option<(&str, char)> { Some((text, text.chars().next()?)) }
}
fn value_map() -> BTreeMap<String, f64> { BTreeMap::new() }
fn value_search() -> SearchResult { SearchResult(1) }
fn value_numbers() -> Result<impl Iterator<Item = u32>, ()> { Ok(1..2) }
fn value_loop(text: &str) -> Parsed<i32> { loop { return text.parse(); } }
fn bad_question(text: &str) -> Parsed<i32> { Ok(text.parse::<i32>()?) }
fn bad_tail(text: &str) -> Parsed<i32> { text.parse() }
fn bad_panic() { panic!() }
#[allow(dead_code)]
async fn idle() -> u8 { 1 }
const fn size() -> usize { 1 }
fn last() { println!("end") }
fn main() {
    std::panic::set_hook(Box::new(|_| ()));
    let nested = |x: u8| x + 1;
    assert!(bad_question("x").is_err() && bad_tail("x").is_err() && nested([1; size()][0]) == 2);
    assert!(std::panic::catch_unwind(bad_panic).is_err());
    let mut cart = Cart::value_new();
    let first = *cart.value_first().unwrap();
    println!("{:?} {} {:?} {:?}", cart.items, first, inner::value_maybe(""), value_map());
    let number = value_numbers().unwrap().next();
    println!("{} {:?} {:?} {}", value_search().0, number, value_loop("1"), line!());
    last();
}
"""

C = """\
#define _POSIX_C_SOURCE 200809L
#include <errno.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
typedef struct { int size; const char *name; } Cart;
static jmp_buf place;
static size_t value_size(const char *text) { size_t size = strlen(text); return size; }
static char *value_copy(const char *text) { return strdup(text); }
static Cart value_cart(void) { Cart cart = {1, "a"}; return cart; }
static void sets_errno(void) { errno = 5; }
static void bad_jump(void) { longjmp(place, 1); }
void idle(void) {}
static void last(void) { puts("end"); }
int main(void) {
    char *copy;
    if (!setjmp(place)) bad_jump();
    copy = value_copy("a");
    sets_errno();
    printf("%d %d %s %s %d\\n", errno, (int)value_size("a"), copy, value_cart().name, __LINE__);
    free(copy);
    fflush(stdout);
    last();
    return 0;
}
"""

CPP = """\
#include <iostream>
#include <map>
#include <memory>
#include <optional>
#include <vector>
namespace shop {
struct Cart {
    Cart() : size(1) {}
    ~Cart() {}
    const std::string &value_name() const;
    int size;
    std::string name = "a";
};
const std::string &Cart::value_name() const { return name; }
}
template <class T> std::vector<T> value_list(T item) { return {item}; }
auto value_map() -> std::map<std::string, std::optional<int>> { return {{"a", 1}}; }
std::unique_ptr<int> value_pointer() { return std::make_unique<int>(1); }
int bad_throw() { shop::Cart unwound; throw 1; }
constexpr int size() { return 1; }
void idle() {}
void last() { std::cout << "end\\n"; }
int main() {
    auto nested = [](int x) { return x + size(); };
    try { bad_throw(); } catch (int) {}
    std::cout << (new shop::Cart)->value_name() << " " << value_list(nested(0))[0] << " "
              << *value_map().begin()->second << " " << *value_pointer() << std::endl;
    last();
}
"""

_STRICT = "-Wall -Wextra -Wshadow -Wredundant-decls -pedantic -Werror"
SAMPLES = {
    "python": Sample(
        "python",
        "main.py",
        "python3 -u -W error main.py",
        PYTHON,
        "1 (1, 'a') [1] {'id': 1} 1\n[1.5] ab 51 The size. The module.",
        "7919 (7919, 'qzxjv') [7919] {'id': 7919} 7919\n[7919.25] qzxjv 51 The size. The module.",
    ),
    "javascript": Sample(
        "javascript",
        "main.js",
        "node main.js",
        JAVASCRIPT,
        '[true,[1],1,{"id":1}]\na 2 1\ntrue 29',
        '[true,[7919],7919,{"id":7919}]\nqzxjv 1 7919\ntrue 29',
    ),
    "module": Sample("javascript", "main.mjs", "node main.mjs", MODULE, "a/", "qzxjv"),
    "php": Sample(
        "php",
        "main.php",
        "php -n -d display_errors=1 -d error_reporting=-1 main.php",
        PHP,
        """it's 1 page [2,{"id":1},1,"ab"] 25 /** The cart. */""",
        """it's 1 page [7919,{"id":7919},7919,"qzxjv"] 25 /** The cart. */""",
    ),
    "java": Sample(
        "java",
        "Main.java",
        "javac -source 8 -Xlint:all,-options -Werror Main.java && java Main",
        JAVA,
        "1 {} Optional.empty\n1 1 1.0\n1 27",
        "7919 {qzxjv=[7919]} Optional[qzxjv]\n113 0 7919.25\nqzxjv 27",
    ),
    "csharp": Sample(
        "csharp",
        "Main.cs",
        f"sh -c {shlex.quote(_CSC)} csc Microsoft.NETCore.App '' -nullable:enable -warnaserror "
        "-out:program.dll Main.cs && dotnet program.dll",
        CSHARP,
        "1 a 1 0\nFalse 1\na 2 3",
        "7919 a 7919 1\nTrue 7919\nqzxjv 7919 7919",
    ),
    "go": Sample(
        "go",
        "main.go",
        "go mod init main 2>log && go mod edit -go=1.12 && go vet && go run .",
        GO,
        "[] 0 false map[]\n1 <nil>",
        "[7919] 7919 true map[qzxjv:true]\n7919 <nil>",
    ),
    "rust": Sample(
        "rust",
        "main.rs",
        "rustc --edition 2018 main.rs && ./main",
        RUST,
        "[1] 1 None {}\n1 Some(1) Ok(1) 38",
        """[113] 113 Some(("qzxjv", 'q')) {"qzxjv": 7919.25}\n113 Some(7919) Ok(7919) 38""",
    ),
    "c": Sample(
        "c",
        "main.c",
        f"gcc -O2 -std=c99 -Wdeclaration-after-statement {_STRICT} main.c && ./a.out",
        C,
        "5 1 a a 21",
        "5 7919 qzxjv qzxjv 21",
    ),
    "cpp": Sample(
        "cpp",
        "main.cpp",
        f"g++ -std=c++17 {_STRICT} main.cpp && ./a.out",
        CPP,
        "a 1 1 1",
        "qzxjv 7919 7919 7919",
    ),
}
