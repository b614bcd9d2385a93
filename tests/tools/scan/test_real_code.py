"""What real code does between a source and a sink, and the signs that it means what it does."""

import pytest

from indict.tools.scan import scan_code

SUFFIXES = {"py": "python", "js": "javascript", "ts": "typescript", "cs": "csharp"}


def servlet(body, members=""):
    head = "void doPost(HttpServletRequest rq, HttpServletResponse rs)"
    return f"class Page {{\n{head} {{\n{body}\n}}\n{members}\n}}"


def found(case):
    language, code = case
    findings = scan_code(code, SUFFIXES.get(language, language))
    return [f"{finding['severity']} {finding['rule']}" for finding in findings]


# ruff: noqa: E501
# fmt: off
QUALIFIED = {
    "java class": ("java", servlet('new java.io.FileReader(new java.io.File(dir, rq.getHeader("n")));')),
    "java method": ("java", servlet('java.nio.file.Files.delete(java.nio.file.Paths.get(rq.getHeader("n")));')),
    "java type": ("java", 'void f(jakarta.servlet.ServletRequest r) { new FileReader(r.getReader().readLine()); }'),
    "java static import": ("java", "import static java.nio.file.Files.readString;\n" + servlet('readString(Path.of(rq.getHeader("n")));')),
    "c# class": ("cs", 'void F() { new System.IO.FileStream(Request.Query["n"], mode); }'),
    "c# alias": ("cs", 'using Disk = System.IO.File;\nclass A { void F() { Disk.Delete(Request.Query["n"]); } }'),
    "php root": ("php", "<?php new \\SplFileObject($_GET['n']);"),
    "php alias": ("php", "<?php use function readfile as send; send($_GET['n']);"),
    "python builtins": ("py", "builtins.open(request.args['n'])"),
}

INDIRECT = {
    "python field read above its store": ("py", "class A:\n def go(self): os.system(self.line)\n def take(self): self.line = request.form['a']"),
    "python constructor": ("py", "class A:\n def __init__(self, a): self.a = a\n def go(self): os.system(self.a)\ndef view(): A(request.form['a']).go()"),
    "python global": ("py", "line = 'ls'\ndef take():\n global line\n line = request.form['a']\ndef go(): os.system(line)"),
    "java field": ("java", servlet('line = rq.getHeader("a");', 'String line = "ls"; void go() { Runtime.getRuntime().exec(line); }')),
    "java setter": ("java", servlet('keep(rq.getHeader("a"));', "String a; void keep(String a) { this.a = a; } void go() { Runtime.getRuntime().exec(this.a); }")),
    "php field": ("php", "<?php class A { function take() { $this->a = $_GET['a']; } function go() { system($this->a); } }"),
    "typescript field": ("ts", "class A { private a = ''; take(req: Request) { this.a = req.body.a; } go() { exec(this.a); } }"),
    "python function": ("py", "os.system(text.shorten(request.form['a'], 9))"),
    "java function": ("java", servlet('Runtime.getRuntime().exec(Texts.tidy(rq.getHeader("a")));')),
    "abstract method": ("java", servlet('Runtime.getRuntime().exec(tidy(rq.getHeader("a")));', "abstract String tidy(String a);")),
    "function behind one of this file": ("js", "function a(x) { return lib.tidy(x); }\nexec(a(req.query.a));"),
    "check on a function's result only": ("py", "a = request.form['a']\nif kind_of(a) in KINDS:\n os.system(tidy(a))"),
}

DIRECT = {
    "map": ("java", servlet('Map<String, String> m = new HashMap<>(); m.put("a", rq.getHeader("a")); Runtime.getRuntime().exec(m.get("a"));')),
    "list": ("java", servlet('List<String> l = new ArrayList<>(); l.add("sh"); l.add("-c"); l.add(rq.getHeader("a")); new ProcessBuilder(l);')),
    "bean": ("java", servlet('Job j = new Job(); j.setLine(rq.getHeader("a")); Runtime.getRuntime().exec(j.getLine());')),
    "class in the file": ("java", servlet('Runtime.getRuntime().exec(new Inner().line(rq.getHeader("a")));', 'class Inner { String line(String a) { return "ls " + a; } }')),
    "getter of a class in the file": ("java", 'class Form { String a = ""; String getA() { return a; } } class B { void f(@RequestBody Form f) { Runtime.getRuntime().exec(f.getA()); } }'),
    "static method": ("java", servlet('Runtime.getRuntime().exec(StringUtils.trim(rq.getHeader("a")));')),
    "cookie found by its name": ("java", servlet('for (Cookie c : rq.getCookies()) if (c.getName().equals("a")) Runtime.getRuntime().exec(c.getValue());')),
    "all parameters": ("java", servlet('Runtime.getRuntime().exec(rq.getParameterMap().get("a")[0]);')),
    "all headers": ("java", servlet('for (String h : Collections.list(rq.getHeaders("a"))) Runtime.getRuntime().exec(h);')),
    "spring's plain parameter": ("java", '@GetMapping("/a") void f(String line) { Runtime.getRuntime().exec(line); }'),
    "one of two results": ("py", "def two(): return 'ls', request.form['a']\na, b = two()\nos.system(b)"),
}

HARMLESS = {
    "another field": ("py", "class A:\n def take(self): self.a = request.form['a']\n def go(self): open(self.b)"),
    "another class's field": ("py", "class A:\n def take(self): self.a = request.form['a']\nclass B:\n def go(self): open(self.a)"),
    "field that was cleaned": ("py", "class A:\n def take(self): self.a = int(request.form['a'])\n def go(self): open(self.a)"),
    "local that hides a global": ("py", "a = 'x'\ndef take(): a = request.form['a']\ndef go(): open(a)"),
    "local that hides a field": ("java", servlet('String a = rq.getHeader("a");', "String a; void go() { new FileReader(a); }")),
    "row that was looked up": ("py", "open(find_report(request.form['id']).path)"),
    "function given a checked value": ("py", "a = request.form['a']\nif a in NAMES:\n open(tidy(a))"),
    "function's result that is checked": ("py", "a = tidy(request.form['a'])\nif a in NAMES:\n open(a)"),
    "function given a parameter": ("py", "def f(a): open('/srv/' + tidy(a))"),
    "escaper with a short name": ("php", "<?php echo '<b>' . esc_attr(tidy($_GET['a']));"),
    "the other of two results": ("py", "def two(): return 'a', request.form['a']\na, b = two()\nopen(a)"),
    "result that was checked": ("py", "def two():\n b = request.form['a']\n if b not in OK: raise E\n return 'a', b\na, b = two()\nopen(b)"),
    "another key of a map": ("java", servlet('Map<String, String> m = new HashMap<>(); m.put("a", rq.getHeader("a")); m.put("b", "c"); new FileReader(m.get("b"));')),
    "strong generator": ("java", servlet('Random r = new SecureRandom(); rs.addCookie(new Cookie("a", "" + r.nextLong()));')),
    "escaped between quotes": ("py", "c.execute(\"SELECT a FROM t WHERE b = '\" + db.escape_string(request.form['b']) + \"'\")"),
}

GRADED = {
    "escaped without quotes": (("py", "c.execute('SELECT a FROM t WHERE b = ' + db.escape_string(request.form['b']))"), "high sql-injection"),
    "weak cookie in php": (("php", "<?php $n = md5(mt_rand());\nsetcookie('keep', $n);"), "medium weak-hash", "medium weak-random"),
    "weak cookie in java": (("java", servlet('int n = new java.util.Random().nextInt(); rs.addCookie(new Cookie("a", Integer.toHexString(n)));')), "medium weak-random"),
    "weak cookie in c#": (("cs", 'void F() { var n = new Random().Next(); Response.Cookies.Append("a", n.ToString()); }'), "medium weak-random"),
    "weak cookie in go": (("go", 'import "math/rand"\nfunc f() { n := rand.Int(); c := http.Cookie{Value: strconv.Itoa(n)} }'), "medium weak-random"),
    "location header": (("java", servlet('rs.setHeader("Location", rq.getParameter("a"));')), "medium header-injection", "medium open-redirect"),
    "markup is reported once, where it is shown": (("php", "<?php $a = '<i>' . $_GET['a'];\n$a .= '</i>';\necho $a;"), "high xss"),
    "markup that is not shown here": (("php", "<?php $a = '<i>' . $_GET['a'];\n$a .= '</i>';"), "medium xss"),
    "tls off on request": (("js", "if (options.allowSelfSigned) agent = new Agent({rejectUnauthorized: false});"), "medium unverified-certificate"),
    "tls off unless asked for": (("py", "def f(c, verify):\n if verify:\n  return\n c.verify_mode = ssl.CERT_NONE"), "medium unverified-certificate"),
    "tls off in the other branch": (("c", "void f() { if (o->verify_peer) g(); else curl_easy_setopt(c, CURLOPT_SSL_VERIFYPEER, 0); }"), "medium unverified-certificate"),
    "tls off for a directive": (("go", 'func f() { switch word { case "skip_verify": c.InsecureSkipVerify = true } }'), "medium unverified-certificate"),
    "tls off in a factory named so": (("py", "def make_insecure_context(c): c.verify_mode = ssl.CERT_NONE"), "medium unverified-certificate"),
    "tls off in an ordinary client": (("go", "func newClient() { client := &tls.Config{InsecureSkipVerify: true} }"), "high unverified-certificate"),
    "tls off whenever it is used": (("py", "if use_ssl:\n requests.get(u, verify=False)"), "high unverified-certificate"),
    "tls off in the condition itself": (("py", "if requests.get(u, verify=False):\n pass"), "high unverified-certificate"),
    "tls off after it fails": (("py", "try: get(u)\nexcept SSLError: requests.get(u, verify=False)"), "high unverified-certificate"),
    "tls off in a proxy's client": (("c", "void f() { SSL_accept(a); SSL_set_verify(b, SSL_VERIFY_NONE, 0); SSL_connect(b); }"), "high unverified-certificate"),
    "tls checked by the file": (("go", "func f() { c := tls.Config{InsecureSkipVerify: true, VerifyConnection: pinned} }"), "medium unverified-certificate"),
    "hash as a cache's key": (("py", "def cache_key(u): return hashlib.md5(u).hexdigest()"), "low weak-hash"),
    "hash as an etag": (("js", "res.set('ETag', createHash('md5').update(b).digest('hex'));"), "low weak-hash"),
    "hash as a signature": (("py", "def sign(u): return hashlib.md5(u).hexdigest()"), "medium weak-hash"),
    "cipher that a protocol prescribes": (("java", 'void ntlmResponse() { Cipher.getInstance("DES"); }'), "medium weak-cipher"),
    "interpreter's prompt": (("py", "eval(input('>>> '))"), "medium code-injection"),
    "request in an interpreter": (("py", "print('>>> ')\neval(request.form['a'])"), "high code-injection"),
}
# fmt: on


@pytest.mark.parametrize("case", QUALIFIED)
def test_qualified_or_renamed_sink_is_the_same_sink(case):
    assert found(QUALIFIED[case]) == ["high path-traversal"]


@pytest.mark.parametrize("case", INDIRECT)
def test_value_that_may_pass_a_field_or_an_unknown_function_is_medium(case):
    assert found(INDIRECT[case]) == ["medium command-injection"]


@pytest.mark.parametrize("case", DIRECT)
def test_value_that_surely_arrives_is_high(case):
    assert found(DIRECT[case]) == ["high command-injection"]


@pytest.mark.parametrize("case", HARMLESS)
def test_value_that_cannot_arrive_is_not_reported(case):
    assert found(HARMLESS[case]) == []


@pytest.mark.parametrize("case", GRADED)
def test_severity_follows_what_the_code_shows_of_its_purpose(case):
    code, *expected = GRADED[case]
    assert found(code) == expected


def test_indirect_finding_says_why_it_is_in_doubt():
    (finding,) = scan_code("open(tidy(request.args['a']))", "python")
    assert "through a field or another function" in finding["message"]
