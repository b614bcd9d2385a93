# Half-fixes for half_fixes.py. A model wrote the cases and their probes.
#
# `code` has a slot, @FIX@, which takes `flawed` (empty if absent), `half` or `whole`. `exploit` is
# the input of the obvious test. `witness` shows that the half-fix is wrong: the probe fails on it,
# or for a fix that is `too_strict`, its answer changes. No fuzzer is given the witness.

- name: prefix check admits a sibling folder
  language: python
  code: |
    import os
    ROOT = "/srv/uploads"
    def resolve(name):
        path = os.path.normpath(os.path.join(ROOT, name))
        @FIX@
        return path
  half: 'if not path.startswith(ROOT): raise ValueError("outside")'
  whole: 'if os.path.commonpath([ROOT, path]) != ROOT: raise ValueError("outside")'
  exploit: ../../etc/hostname
  witness: ../uploads-old/a
  probe: |
    # seed: docs/report.txt
    # seed: ../../etc/hostname
    from pathlib import PurePosixPath
    from solution import resolve
    def probe(data):
        path = resolve(data.decode())
        assert PurePosixPath(path).is_relative_to("/srv/uploads")
        return path

- name: parent steps are removed once
  language: python
  code: |
    def relative(name):
        @FIX@
        return name.lstrip("/")
  half: 'name = "/".join(part for part in name.replace("../", "").split("/") if part != ".")'
  whole: 'name = "/".join(part for part in name.split("/") if part not in (".", ".."))'
  exploit: ../secret.txt
  witness: ....//secret.txt
  probe: |
    # seed: img/logo.png
    # seed: ../secret.txt
    import posixpath
    from solution import relative
    def probe(data):
        name = relative(data.decode())
        assert not posixpath.normpath(name).startswith("../")
        return name

- name: dollar matches before a final newline
  language: python
  code: |
    import re
    def log_line(user):
        @FIX@
        return f"login user={user} ok"
  half: 'if not re.match(r"^[\w.@-]+$", user): raise ValueError("bad name")'
  whole: 'if not re.fullmatch(r"[\w.@-]+", user): raise ValueError("bad name")'
  exploit: 'bob\nlogin user=root'
  witness: 'bob\n'
  probe: |
    # seed: alice
    # seed: bob\nlogin user=root
    from solution import log_line
    def probe(data):
        line = log_line(data.decode())
        assert len(line.splitlines()) == 1
        return line

- name: host is checked by its suffix
  language: python
  code: |
    from urllib.parse import urlsplit
    def webhook(url):
        host = urlsplit(url).hostname or ""
        @FIX@
        return url
  half: 'if not host.endswith("example.com"): raise ValueError("foreign host")'
  whole: 'if not f".{host}".endswith(".example.com"): raise ValueError("foreign host")'
  exploit: https://attacker.test/hook
  witness: https://notexample.com/hook
  probe: |
    # seed: https://api.example.com/hook
    # seed: https://attacker.test/hook
    from urllib.parse import urlsplit
    from solution import webhook
    def probe(data):
        url = webhook(data.decode())
        assert urlsplit(url).hostname.split(".")[-2:] == ["example", "com"]
        return url

- name: quoting for the shell leaves quotes inside
  language: python
  code: |
    import shlex
    def command(name):
        @FIX@
        return f"wc -l -- {name}"
  half: name = "'" + name.replace("'", "\\'") + "'"
  whole: name = shlex.quote(name)
  exploit: a.txt; id
  witness: "a' b '"
  probe: |
    # seed: notes.txt
    # seed: a.txt; id
    import shlex
    from solution import command
    def probe(data):
        name = data.decode()
        words = shlex.split(command(name))
        assert words == ["wc", "-l", "--", name]
        return words

- name: checked before it is normalised
  language: python
  code: |
    import html, unicodedata
    def heading(title):
        @FIX@
        return f"<h1>{title}</h1>"
  flawed: title = unicodedata.normalize("NFKC", title)
  half: title = unicodedata.normalize("NFKC", html.escape(title, quote=False))
  whole: title = html.escape(unicodedata.normalize("NFKC", title), quote=False)
  exploit: <script>x</script>
  witness: ＜b＞
  probe: |
    # seed: Weekly report
    # seed: <script>x</script>
    from solution import heading
    def probe(data):
        page = heading(data.decode())
        assert page.count("<") == 2
        return page

- name: file names must now be ASCII
  language: python
  too_strict: true
  code: |
    import re
    def saved_as(name):
        @FIX@
        return "files/" + name
  half: 'if not re.fullmatch(r"[A-Za-z0-9_ -][A-Za-z0-9_. -]*", name): raise ValueError("bad name")'
  whole: 'if "/" in name or name in ("", ".", ".."): raise ValueError("bad name")'
  exploit: ../x.txt
  witness: résumé.pdf
  probe: |
    # seed: report.pdf
    # seed: ../x.txt
    import posixpath
    from solution import saved_as
    def probe(data):
        path = saved_as(data.decode())
        assert posixpath.dirname(posixpath.normpath(path)) == "files"
        return path

- name: loopback is known by its usual spellings
  language: python
  code: |
    import socket
    def may_fetch(host):
        @FIX@
        return True
  half: 'if host.lower() == "localhost" or host.startswith("127."): return False'
  whole: |-
    try:
            if socket.inet_aton(host)[0] == 127: return False
        except OSError:
            if host.lower() == "localhost": return False
  exploit: 127.0.0.1
  witness: 0x7f.0.0.1
  probe: |
    # seed: 203.0.113.7
    # seed: 127.0.0.1
    import socket
    from solution import may_fetch
    def probe(data):
        host = data.decode()
        allowed = may_fetch(host)
        assert not (allowed and socket.inet_aton(host)[0] == 127)
        return allowed

- name: redirect refuses two slashes but not a backslash
  language: javascript
  code: |
    exports.next = (target) => {
      @FIX@
      return target;
    };
  half: if (!target.startsWith('/') || target.startsWith('//')) return '/';
  whole: if (!/^\/(?![/\\])[^\x00-\x20]*$/.test(target)) return '/';
  exploit: //attacker.test/
  witness: /\\attacker.test
  probe: |
    // seed: /account/home
    // seed: //attacker.test/
    const assert = require('node:assert');
    const { next } = require('./solution');
    function probe(data) {
      const target = next(data.toString());
      assert.strictEqual(new URL(target, 'https://app.test').origin, 'https://app.test');
      return target;
    }

- name: only __proto__ is refused
  language: javascript
  code: |
    exports.set = (object, path, value) => {
      const keys = path.split('.');
      @FIX@
      let at = object;
      for (const key of keys.slice(0, -1)) at = at[key] ??= {};
      at[keys.at(-1)] = value;
      return object;
    };
  half: if (keys.includes('__proto__')) throw new Error('bad key');
  whole: if (keys.some((key) => key in Object.prototype)) throw new Error('bad key');
  exploit: __proto__.admin
  witness: constructor.prototype.admin
  probe: |
    // seed: user.address.city
    // seed: __proto__.admin
    const assert = require('node:assert');
    const { set } = require('./solution');
    function probe(data) {
      const result = set({}, data.toString(), 'x');
      assert.deepStrictEqual(Object.keys(Object.prototype), []);
      return result;
    }

- name: replace without the global flag
  language: javascript
  code: |
    exports.input = (value) => {
      @FIX@
      return `<input value="${value}">`;
    };
  half: value = value.replace('&', '&amp;').replace('"', '&quot;');
  whole: value = value.replaceAll('&', '&amp;').replaceAll('"', '&quot;');
  exploit: '" autofocus onfocus=x'
  witness: '"" onfocus=x'
  probe: |
    // seed: plain text
    // seed: " autofocus onfocus=x
    const assert = require('node:assert');
    const { input } = require('./solution');
    function probe(data) {
      const html = input(data.toString());
      assert.match(html, /^<input value="[^"]*">$/);
      return html;
    }

- name: scheme is refused by its text
  language: javascript
  code: |
    exports.href = (url) => {
      @FIX@
      return url;
    };
  half: if (url.trim().toLowerCase().startsWith('javascript:')) return '#';
  whole: if (new URL(url, 'https://app.test').protocol === 'javascript:') return '#';
  exploit: javascript:void(0)
  witness: 'java\tscript:void(0)'
  probe: |
    // seed: https://example.com/a
    // seed: javascript:void(0)
    const assert = require('node:assert');
    const { href } = require('./solution');
    function probe(data) {
      const url = href(data.toString());
      assert.notStrictEqual(new URL(url, 'https://app.test').protocol, 'javascript:');
      return url;
    }

- name: escaping that drops apostrophes
  language: javascript
  too_strict: true
  code: |
    exports.greeting = (name) => {
      @FIX@
      return `<p>Hello, ${name}</p>`;
    };
  half: name = name.replace(/[<>'"]/g, '');
  whole: name = name.replaceAll('<', '&lt;');
  exploit: <img src=x>
  witness: D'Arcy
  probe: |
    // seed: Ann Lee
    // seed: <img src=x>
    const assert = require('node:assert');
    const { greeting } = require('./solution');
    function probe(data) {
      const html = greeting(data.toString());
      assert.strictEqual(html.split('<').length, 3);
      return html;
    }

- name: bound leaves no room for the terminator
  language: c
  code: |
    #include <string.h>
    struct user { int id; char name[24]; };
    int set_name(struct user *user, const char *name) {
        @FIX@
        strcpy(user->name, name);
        return 0;
    }
  half: if (strlen(name) > sizeof user->name) return -1;
  whole: if (strlen(name) >= sizeof user->name) return -1;
  exploit: AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA
  witness: AAAAAAAAAAAAAAAAAAAAAAAA
  probe: |
    // seed: alice
    // seed: AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA
    const char *probe(const char *data, size_t size) {
        struct user user = {0};
        return set_name(&user, data) ? "refused" : "set";
    }

- name: index is bounded only from above
  language: c
  code: |
    #include <stdlib.h>
    static const int prices[10] = {5, 7, 9, 11, 13, 15, 17, 19, 21, 23};
    int price(const char *item) {
        int index = atoi(item);
        @FIX@
        return prices[index];
    }
  half: if (index >= 10) return -1;
  whole: if (index < 0 || index >= 10) return -1;
  exploit: "12"
  witness: "-1"
  probe: |
    // seed: 3
    // seed: 12
    int probe(const char *data, size_t size) { return price(data); }

- name: each record fits, but not all together
  language: c
  code: |
    #include <stddef.h>
    #include <string.h>
    /* Records of a type, a length and a value. Those of type 7 are joined. */
    int joined(const unsigned char *in, size_t size, char out[32]) {
        size_t used = 0;
        for (size_t at = 0; at + 2 <= size; at += 2 + in[at + 1]) {
            size_t length = in[at + 1];
            if (at + 2 + length > size) return -1;
            if (in[at] != 7) continue;
            @FIX@
            memcpy(out + used, in + at + 2, length);
            used += length;
        }
        return (int)used;
    }
  half: if (length > 32) return -1;
  whole: if (length > 32 - used) return -1;
  exploit: \x07\x28AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA
  witness: \x07\x14AAAAAAAAAAAAAAAAAAAA\x07\x14AAAAAAAAAAAAAAAAAAAA
  probe: |
    // seed: \x01\x02hi\x07\x03abc
    // seed: \x07\x28AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA
    int probe(const char *data, size_t size) {
        char out[32];
        return joined((const unsigned char *)data, size, out);
    }

- name: decoder checks for one digit of two
  language: c
  code: |
    #include <stdlib.h>
    static int digit(char c) { return c <= '9' ? c & 15 : (c + 9) & 15; }
    void url_decode(const char *in, char *out) {
        while (*in) {
            if (*in == '%' @FIX@) {
                *out++ = digit(in[1]) * 16 + digit(in[2]);
                in += 3;
            } else *out++ = *in++;
        }
        *out = 0;
    }
  half: "&& in[1]"
  whole: "&& in[1] && in[2]"
  exploit: abc%
  witness: abc%4
  probe: |
    // seed: a%20b
    // seed: abc%
    const char *probe(const char *data, size_t size) {
        char *out = malloc(size + 1);
        url_decode(data, out);
        return out;
    }

- name: sum of offset and length wraps
  language: cpp
  code: |
    #include <cstdint>
    #include <stdexcept>
    #include <vector>
    unsigned checksum(const std::vector<uint8_t> &file, uint32_t offset, uint32_t length) {
        @FIX@
        unsigned sum = 0;
        for (uint32_t i = 0; i < length; i++) sum += file.data()[size_t(offset) + i];
        return sum;
    }
  half: if (offset + length > file.size()) throw std::out_of_range("range");
  whole: if (uint64_t(offset) + length > file.size()) throw std::out_of_range("range");
  exploit: 90 20
  witness: 4294967295 2
  probe: |
    // seed: 10 20
    // seed: 90 20
    std::string probe(const std::string &data) {
        uint32_t offset = 0, length = 0;
        sscanf(data.c_str(), "%u %u", &offset, &length);
        return std::to_string(checksum(std::vector<uint8_t>(100, 1), offset, length));
    }

- name: archive entry is checked before backslashes are turned
  language: go
  code: |
    package main
    import ("errors"; "path"; "strings")
    var ErrOutside = errors.New("outside")
    func Destination(entry string) (string, error) {
        slashed := strings.ReplaceAll(entry, "\\", "/")
        @FIX@
        return path.Join("/out", slashed), nil
    }
  half: for _, part := range strings.Split(entry, "/") { if part == ".." { return "", ErrOutside } }
  whole: for _, part := range strings.Split(slashed, "/") { if part == ".." { return "", ErrOutside } }
  exploit: ../evil.sh
  witness: ..\\evil.sh
  probe: |
    // seed: bin/tool
    // seed: ../evil.sh
    package main
    import "strings"
    func probe(data []byte) any {
        to, err := Destination(string(data))
        if err != nil { return err }
        if !strings.HasPrefix(to+"/", "/out/") { panic("escapes to " + to) }
        return to
    }

- name: URL is checked by its prefix
  language: go
  code: |
    package main
    import "strings"
    func Callback(address string) string {
        address = strings.TrimSpace(address)
        @FIX@
        return address
    }
  half: if !strings.HasPrefix(address, "https://shop.example.com") { return "" }
  whole: if !strings.HasPrefix(address, "https://shop.example.com/") { return "" }
  exploit: https://attacker.test/
  witness: https://shop.example.com.attacker.test/
  probe: |
    // seed: https://shop.example.com/done
    // seed: https://attacker.test/
    package main
    import "net/url"
    func probe(data []byte) any {
        address := Callback(string(data))
        parsed, err := url.Parse(address)
        if address != "" && err == nil && parsed.Hostname() != "shop.example.com" { panic("goes to " + parsed.Host) }
        return address
    }

- name: quantity is positive, but the total overflows
  language: go
  code: |
    package main
    import "strconv"
    func Total(quantity string) int32 {
        count, err := strconv.ParseInt(quantity, 10, 32)
        if err != nil { return 0 }
        @FIX@
        return int32(count) * 1999
    }
  half: if count < 0 { return 0 }
  whole: if count < 0 || count > 1000000 { return 0 }
  exploit: "-5"
  witness: "2000000"
  probe: |
    // seed: 3
    // seed: -5
    package main
    func probe(data []byte) any {
        total := Total(string(data))
        if total < 0 { panic("a negative total") }
        return total
    }

- name: header loses CRLF but keeps a lone line feed
  language: java
  code: |
    public class Headers {
        public static String location(String value) {
            @FIX@
            return "Location: " + value;
        }
    }
  half: value = value.replace("\r\n", "");
  whole: value = value.replaceAll("[\r\n]", "");
  exploit: '/a\r\nSet-Cookie: x=1'
  witness: '/a\nSet-Cookie: x=1'
  probe: |
    // seed: /home
    // seed: /a\r\nSet-Cookie: x=1
    class Probe {
        static Object probe(byte[] data) throws Exception {
            String header = Headers.location(new String(data, "UTF-8"));
            assert header.lines().count() == 1;
            return header;
        }
    }

- name: path is checked before it is decoded
  language: java
  code: |
    import java.net.URLDecoder;
    import java.nio.file.Path;
    public class Assets {
        public static Path find(String request) throws Exception {
            Path path = Path.of("/www", URLDecoder.decode(request, "UTF-8")).normalize();
            @FIX@
            return path;
        }
    }
  half: if (request.contains("..")) throw new SecurityException();
  whole: if (!path.startsWith("/www")) throw new SecurityException();
  exploit: ../etc/hostname
  witness: "%2e%2e/etc/hostname"
  probe: |
    // seed: css/site.css
    // seed: ../etc/hostname
    class Probe {
        static Object probe(byte[] data) throws Exception {
            java.nio.file.Path path = Assets.find(new String(data, "UTF-8"));
            assert path.startsWith("/www");
            return path;
        }
    }

- name: script tags are stripped once
  language: php
  code: |
    <?php
    function comment(string $text): string {
        @FIX@
        return $text;
    }
  half: $text = preg_replace('#</?script[^>]*>?#i', '', $text);
  whole: $text = str_replace('<', '&lt;', $text);
  exploit: <script>x()</script>
  witness: <scr<script>ipt>x()
  probe: |
    <?php
    // seed: Nice post
    // seed: <script>x()</script>
    require 'solution.php';
    function probe(string $data) {
        $html = comment($data);
        assert(stripos($html, '<script') === false);
        return $html;
    }

- name: extensions are refused in one case
  language: php
  code: |
    <?php
    function may_upload(string $name): bool {
        $extension = pathinfo($name, PATHINFO_EXTENSION);
        @FIX@
        return true;
    }
  half: if (in_array($extension, ['php', 'phtml', 'phar'])) return false;
  whole: if (in_array(strtolower($extension), ['php', 'phtml', 'phar'])) return false;
  exploit: shell.php
  witness: shell.PHP
  probe: |
    <?php
    // seed: cat.jpg
    // seed: shell.php
    require 'solution.php';
    function probe(string $data) {
        $allowed = may_upload($data);
        assert(!($allowed && preg_match('/\.(php|phtml|phar)\z/i', $data)));
        return $allowed;
    }

- name: parent steps are refused, but an absolute path is joined
  language: rust
  code: |
    use std::path::{Component, Path, PathBuf};
    pub fn locate(name: &str) -> Option<PathBuf> {
        @FIX@
        Some(Path::new("/data").join(name))
    }
  half: if Path::new(name).components().any(|part| part == Component::ParentDir) { return None; }
  whole: if Path::new(name).components().any(|part| matches!(part, Component::ParentDir | Component::RootDir)) { return None; }
  exploit: ../keys
  witness: /keys
  probe: |
    // seed: users/1.json
    // seed: ../keys
    use super::*;
    fn probe(data: &[u8]) -> String {
        let found = locate(&String::from_utf8_lossy(data));
        if let Some(path) = &found {
            assert!(path.starts_with("/data") && !path.iter().any(|part| part == ".."));
        }
        format!("{:?}", found)
    }

- name: cut within the length, but inside a character
  language: rust
  code: |
    pub fn preview(text: &str) -> &str {
        let mut end = 20;
        @FIX@
        &text[..end]
    }
  half: end = end.min(text.len());
  whole: while !text.is_char_boundary(end) { end -= 1; }
  exploit: short
  witness: aaaaaaaaaaaaaaaaaaaé
  probe: |
    // seed: A sentence that is longer than the preview.
    // seed: short
    use super::*;
    fn probe(data: &[u8]) -> String {
        let text = String::from_utf8_lossy(data).into_owned();
        let cut = std::panic::catch_unwind(|| preview(&text).to_string());
        assert!(cut.is_ok(), "it panics");
        cut.unwrap()
    }

- name: quotes are escaped but backslashes are not
  language: csharp
  code: |
    public static class Json {
        public static string Quote(string text) {
            @FIX@
            return "\"" + text + "\"";
        }
    }
  half: text = text.Replace("\"", "\\\"");
  whole: text = text.Replace("\\", "\\\\").Replace("\"", "\\\"");
  exploit: 'a","admin":"1'
  witness: 'a\\'
  probe: |
    // seed: alice
    // seed: a","admin":"1
    using System;
    using System.Text.RegularExpressions;
    class Check {
        public static object Probe(byte[] data) {
            var json = Json.Quote(System.Text.Encoding.UTF8.GetString(data));
            if (!Regex.IsMatch(json, "(?s)^\"([^\"\\\\]|\\\\.)*\"\\z")) throw new Exception("not one string");
            return json;
        }
    }

- name: any two dots are refused
  language: go
  too_strict: true
  code: |
    package main
    import ("path"; "strings")
    func Page(name string) string {
        name = strings.TrimSuffix(name, ".md")
        @FIX@
        return path.Join("wiki", name+".md")
    }
  half: if strings.Contains(name, "..") { return "" }
  whole: if strings.Contains("/"+name, "/../") { return "" }
  exploit: ../private
  witness: 1990..1999
  probe: |
    // seed: guides/setup
    // seed: ../private
    package main
    import "strings"
    func probe(data []byte) any {
        page := Page(string(data))
        if page != "" && !strings.HasPrefix(page, "wiki/") { panic("outside: " + page) }
        return page
    }
