handlers: '^@\w+\.(route|get|post|put|patch|delete)\(.*¦(?!.*(Depends\(|: *Request))'

sources:
  - {name: 'request.{args,form,values,json,data,files,cookies,headers,get_json,get_data,GET,POST,FILES,COOKIES,body,query_params,query_string,path_params,referrer,query,match_info,full_path,view_args,stream,get_full_path} request.META.{QUERY_STRING,HTTP_REFERER,HTTP_USER_AGENT,HTTP_X_FORWARDED_FOR,HTTP_X_FORWARDED_HOST}', origin: request}
  - {name: 'cgi.FieldStorage self.{get_argument,get_arguments,get_query_argument,get_body_argument,rfile} .{recv,recvfrom}', origin: request}
  - {name: 'input raw_input sys.{argv,stdin} .parse_args', origin: input}
  - {name: '.{namelist,infolist,getmembers,getnames}', origin: archive}
  - {name: traceback.format_exc, origin: trace}
  - {name: &draws 'random.{random,randint,randrange,uniform,choice,choices,sample,getrandbits,randbytes}', receiver: '^(numpy\.)?random$', origin: random}

flows:
  - {name: 'os.path.join posixpath.join Path PurePath pathlib.{Path,PurePath}', does: path, start: 0}
  - {name: tempfile.gettempdir, does: constant, text: /tmp}
  - {name: .joinpath, does: path}
  - {name: 'os.path.{realpath,abspath,normpath,commonpath,relpath}', does: copy, start: 0, clears: resolved}
  - {name: .resolve, does: copy, clears: resolved}
  - {name: 'str bytes bytearray list tuple set frozenset sorted reversed enumerate any all bool dict os.fspath os.path.{expanduser,dirname} json.loads base64.{b64decode,urlsafe_b64decode} bytes.fromhex io.{BytesIO,StringIO} urllib.parse.{urlparse,urlsplit,unquote,unquote_plus,parse_qs} urlparse shlex.split textwrap.dedent re.compile sqlalchemy.text socket.gethostbyname urllib.request.Request', does: copy, start: 0}
  - {name: 'urllib.parse.urljoin', does: copy, start: 1}
  - {name: '.{encode,decode,split,items,keys,values,copy}', does: copy}
  - {name: .format, does: braces}
  - {name: .join, does: join}
  - {name: 're.sub', does: replace, start: 0}
  - {name: '.{replace,sub}', does: replace}
  - {name: .get, receiver: '^(?!requests|httpx)', does: lookup}
  - {name: '.{append,extend,add}', does: concat, start: 0, into: receiver, append: true}
  - {name: '.{setdefault,insert}', does: store}
  - {name: 'exit quit abort sys.exit flask.abort', does: exit}
  - {name: assert, does: assert}

sanitizers:
  - {name: 'int float len round abs uuid.UUID ipaddress.{ip_address,ip_network,IPv4Address} base64.{b64encode,urlsafe_b64encode} .{hex,isoformat,strftime,translate}', clears: text}
  - {name: 'shlex.{quote,join} pipes.quote', clears: shell}
  - {name: 'html.escape markupsafe.escape flask.escape saxutils.{escape,quoteattr} bleach.clean', clears: html xpath}
  - {name: 're.escape', clears: regex}
  - {name: 'os.path.basename secure_filename .{secure_filename,safe_join}', clears: path}
  - {name: '.{name,stem}', receiver: 'Path(\.resolve)?$', clears: path}
  - {name: 'urllib.parse.{quote,quote_plus,urlencode}', clears: url line html}
  - {name: 'repr json.dumps .splitlines', clears: line}
  - {name: .encode, text: unicode.escape, clears: line}
  - {name: .get, text: '¦(int|float)$', clears: text}
  - {name: str, clears: nosql}
  - {name: 'url_for flask.url_for reverse', clears: url}

guards:
  - {name: 'ipaddress.{ip_address,ip_network,IPv4Address} uuid.UUID int float', proves: text, when: returns}
  - {name: .relative_to, proves: path, needs: resolved, when: returns}
  - {name: '.{startswith,is_relative_to}', proves: path, needs: resolved}
  - {name: .startswith, proves: url, text: '^(/|https?://[^/]+/)'}
  - {name: .netloc, member: true, proves: url}
  - {name: .endswith, proves: url, text: '^\.'}
  - {name: '.{match,fullmatch,search,issubset,issuperset} .url_has_allowed_host_and_scheme', proves: text}
  - {name: isinstance, proves: text, text: '¦(int|float)', when: passes}
  - {name: isinstance, proves: nosql, text: '¦str', when: passes}
  # Code that walks a syntax tree before it compiles it is checking that tree.
  - {name: ast.walk, proves: code, when: returns}

rules:
  sql-injection:
    sinks: [{name: '.{execute,executemany,executescript,raw,read_sql,read_sql_query}'}]
    bandit: {B610: medium, B611: medium}
    flags:
      - "def f(c, name):\n  q = \"SELECT * FROM t WHERE name = '%s'\" % name\n  c.execute(q)"
      - "def f(c, name):\n  q = 'SELECT * FROM t WHERE 1'\n  if name:\n    q += f\" AND name = '{name}'\"\n  c.execute(q)"
      - "def f(c, order):\n  c.execute('SELECT * FROM t ORDER BY {}'.format(order))"
      - "def f(w):\n  return User.objects.all().extra(where=[w])"
    passes:
      - "def f(c, name):\n  c.execute('SELECT * FROM t WHERE name = %s', (name,))"
      - "def f(c, ids):\n  marks = ','.join('?' * len(ids))\n  c.execute(f'SELECT * FROM t WHERE id IN ({marks})', ids)"
      - "def f(c, order):\n  if order not in ('a', 'b'):\n    raise ValueError\n  c.execute(f'SELECT * FROM t ORDER BY {order}')"
      - "def run(c, sql):\n  c.execute(sql)"
  nosql-injection:
    sinks:
      - {name: '.{find_one,delete_one,delete_many,update_one,update_many}', unless_file: 'request\.(args|form)'}
      - {event: set, name: $where, taint: [{from: request parameter, severity: high}]}
    flags: ["def f():\n  return db.users.find_one({'name': request.json['name']})"]
    passes: ["def f():\n  return db.users.find_one({'name': str(request.json['name'])})"]
  command-injection:
    fix: Call subprocess.run with a list of arguments and no shell, or quote with shlex.quote.
    sinks:
      - {name: 'os.{system,popen} subprocess.{getoutput,getstatusoutput} asyncio.create_subprocess_shell .exec_command'}
      - {name: &subprocess 'subprocess.{run,call,check_call,check_output,Popen}', arg: [0, args], code: 'shell\s*=\s*(True|1)'}
      - name: *subprocess
        taint:
          - {from: request input parameter, after: '%{shell}', severity: high}
          - {from: request, after: '^$', severity: high}
    flags:
      - "import subprocess as sp\ndef f(d):\n  sp.run(f'ls {d}', shell=True)"
      - "from os import system\nsystem('ping ' + input())"
      - "def f(d):\n  subprocess.run(['sh', '-c', 'ls ' + d])"
    passes:
      - "def f(d):\n  subprocess.run(['ls', '--', d])"
      - "def f(d):\n  subprocess.run(f'ls {shlex.quote(d)}', shell=True)"
      - "os.system('cls' if os.name == 'nt' else 'clear')"
  code-injection:
    fix: Use ast.literal_eval or json.loads for data, or choose the action from a dict.
    sinks: [{name: 'eval exec builtins.{eval,exec}', unless_function: 'ast\.(walk|NodeVisitor)|\.visit\('}]
    flags: ["def f(text):\n  return eval(text)"]
    passes: ["def f(text):\n  return ast.literal_eval(text)", "def f(model):\n  model.eval()"]
  unsafe-reflection:
    sinks: [{name: '__import__ importlib.import_module'}, {name: getattr, arg: 1, severity: medium}]
    flags: ["importlib.import_module(request.args['m'])"]
    passes: ["importlib.import_module(PLUGINS[request.args['m']])"]
  template-injection:
    sinks: [{name: 'render_template_string flask.render_template_string jinja2.Template mako.template.Template django.template.Template .from_string'}]
    flags: ["from jinja2 import Template\ndef f(n):\n  return Template('Hi ' + n).render()"]
    passes: ["def f():\n  return render_template_string('Hi {{ n }}', n=request.args['n'])"]
  xpath-injection:
    sinks: [{name: '.xpath etree.XPath'}]
    flags: ["def f(t, n):\n  return t.xpath(f\"user[name='{n}']\")"]
    passes: ["def f(t, n):\n  return t.xpath('//user[name=$n]', n=n)"]
  regex-injection:
    sinks: [{name: &regex 're.{compile,match,fullmatch,search,findall,finditer,sub,split}'}]
    flags: ["def f(word, text):\n  return re.search(r'\\b' + word, text)"]
    passes: ["def f(word, text):\n  return re.search(r'\\b' + re.escape(word), text)"]
  regex-backtracking:
    sinks: [{name: *regex, text: '%{backtracking}'}]
    flags: ["re.match(r'^(\\w+\\s?)+$', s)"]
    passes: ["re.match(r'^\\w+(\\s\\w+)*$', s)"]
  xss:
    sinks:
      - {name: 'make_response flask.{make_response,Response} HttpResponse HTMLResponse .{HttpResponse,HTMLResponse} wfile.write', unless_code: 'text/plain|json'}
      - {name: 'Markup mark_safe .{Markup,mark_safe}', taint: [{from: request, severity: high}, {from: parameter, severity: medium}]}
      - {event: return, text: '^[^¦]*\w[^¦]*…', file: 'flask', taint: [{from: request, after: '\w', severity: medium}], made_by: '^$'}
      - {name: 'jinja2.Environment', arg: [], unless_code: 'autoescape\s*=\s*(?!False)', file: 'html'}
    flags:
      - "@app.route('/<name>')\ndef f(name):\n  return f'<h1>{name}</h1>'"
      - "import flask\ndef f():\n  return 'Hello ' + flask.request.args['n']"
      - "jinja2.Environment(loader=l).get_template('a.html')"
    passes:
      - "@app.route('/<name>')\ndef f(name):\n  return f'<h1>{html.escape(name)}</h1>'"
      - "@app.route('/<int:n>')\ndef f(n):\n  return f'<h1>{n}</h1>'"
      - "import flask\ndef f():\n  return {'text': 'Hello ' + flask.request.args['n']}"
  header-injection:
    sinks: [{name: '.{send_header,set_header,add_header,putheader} headers.{set,add}', arg: 1}]
    flags: ["def f(self):\n  self.send_header('X-Name', request.args['n'])"]
    passes: ["def f(self):\n  self.send_header('X-Name', urllib.parse.quote(request.args['n']))"]
  path-traversal:
    sinks:
      - {name: &open 'open io.open codecs.open aiofiles.open os.open'}
      - {name: 'os.{remove,unlink,rmdir,listdir} shutil.rmtree send_file flask.send_file FileResponse .{FileResponse,save}'}
      - {name: 'shutil.{copy,copy2,copyfile,move} os.rename', arg: [0, 1]}
      - {name: '.{read_text,read_bytes,write_text,write_bytes,unlink,open}', arg: receiver, text: '/'}
    flags:
      - "def f(name):\n  return open(os.path.join('/srv/files', name)).read()"
      - "def f(name):\n  return (BASE / name).read_text()"
      - "def f(name):\n  p = os.path.join(BASE, name)\n  if p.startswith(BASE):\n    return open(p)"
      - "for n in z.namelist():\n  open(os.path.join(out, n), 'wb')"
    passes:
      - "def f(path):\n  return open(path).read()"
      - "def f(folder):\n  return open(os.path.join(folder, 'index.txt'))"
      - "def f(name):\n  p = (BASE / name).resolve()\n  if not p.is_relative_to(BASE):\n    raise ValueError\n  return p.read_text()"
      - "def f(b, name):\n  p = os.path.realpath(os.path.join(b, name))\n  if os.path.commonpath([b, p]) != b:\n    return\n  return open(p)"
  unrestricted-upload:
    sinks: [{name: .save, text: '%{served}', unless_function: '%{checks_type}'}]
    flags: ["u = request.files['a']\nu.save(os.path.join('static', secure_filename(u.filename)))"]
    passes: ["u = request.files['a']\nu.save(os.path.join('/srv/inbox', secure_filename(u.filename)))"]
  archive-traversal:
    fix: Pass filter="data", which refuses entries and links that leave the destination.
    sinks:
      - name: '.{extractall,extract}'
        receiver: 'tar'
        arg: []
        unless_code: 'filter\s*=\s*(?!.?fully_trusted|None)|members\s*='
        unless_function: &contained 'startswith|commonpath|commonprefix|relative_to|[''"]\.\.[''"]|is_?within|is_?safe|\.parents|extraction_filter'
      - {name: shutil.unpack_archive, arg: [], unless_code: 'filter\s*=|zip', unless_function: *contained}
    flags: ["with tarfile.open(p) as t:\n  t.extractall(out)"]
    passes: ["with tarfile.open(p) as t:\n  t.extractall(out, filter='data')"]
  request-forgery:
    sinks:
      - {name: '{requests,httpx,Session,Client,AsyncClient,ClientSession}.{get,post,put,patch,delete,head} urllib.request.{urlopen,urlretrieve}', arg: [0, url]}
      - {name: '{requests,httpx,PoolManager}.request', arg: [1, url]}
    flags: ["requests.get(request.args['u'])", "def f(sub):\n  requests.get('https://' + sub + '.example.com')"]
    passes:
      - "u = request.args['u']\nif urlparse(u).hostname in HOSTS:\n  requests.get(u)"
      - "def fetch(url):\n  return requests.get(url)"
  open-redirect:
    sinks: [{name: 'redirect HttpResponseRedirect RedirectResponse .{redirect,HttpResponseRedirect,RedirectResponse}'}]
    flags: ["redirect(request.args.get('next'))"]
    passes: ["redirect('/items/' + request.args.get('id'))"]
  partial-host-check:
    sinks: [{event: contain, like: '^(url|uri|host(name)?|netloc|origin|referr?er|domain)$|_url$', text: '%{domain}'}]
    flags: ["def ok(url):\n  return 'example.com' in url"]
    passes: ["def ok(url):\n  return urlparse(url).hostname in ('example.com', 'example.org')"]
  unsafe-deserialization:
    fix: Use json, or yaml.safe_load.
    sinks:
      - {name: '{pickle,cPickle,_pickle,dill,marshal}.{load,loads} jsonpickle.decode yaml.{unsafe_load,unsafe_load_all}'}
      - {name: 'yaml.{load,load_all}', unless_code: '\bC?(Safe|Base)Loader'}
    bandit: {B301: medium, B302: medium, B506: medium, B614: low}
    flags: ["def f(b):\n  return pickle.loads(b)", "def f(t):\n  return yaml.load(t, yaml.UnsafeLoader)", "import shelve\nshelve.open('cache')"]
    passes: ["def f(t):\n  return yaml.load(t, Loader=yaml.SafeLoader)", "import pickle\npickle.dumps(x)"]
  xml-entities:
    fix: Parse with defusedxml, or give lxml resolve_entities=False.
    sinks:
      - {event: set, name: resolve_entities, text: '^true$'}
      - {name: .setFeature, code: 'external_[gp]es,\s*(True|1)'}
      - name: 'xml.etree.{ElementTree,cElementTree}.{parse,fromstring,XML,iterparse} xml.dom.{minidom,pulldom}.{parse,parseString} xml.sax.{parse,parseString} lxml.etree.{parse,fromstring,XML}'
        taint: [{from: request, severity: medium}, {from: parameter, severity: low}]
        unless_file: 'resolve_entities\s*=\s*False'
    flags: ["etree.XMLParser(resolve_entities=True)", "import xml.etree.ElementTree as ET\nET.fromstring(request.data)"]
    passes: ["import defusedxml.ElementTree as ET\nET.fromstring(request.data)"]
  weak-hash:
    sinks:
      - {name: 'hashlib.{md5,sha1} hashes.{MD5,SHA1} {MD2,MD4,MD5,SHA,SHA1}.new', arg: [], unless_code: 'usedforsecurity\s*=\s*False'}
      - {name: hashlib.new, text: '%{weak_hash}', unless_code: 'usedforsecurity\s*=\s*False'}
    bandit: {B303: medium, B324: medium}
    flags: ["hashlib.md5(data)", "hashlib.new('sha1')"]
    passes: ["hashlib.md5(data, usedforsecurity=False)", "hashlib.sha256(data)"]
  weak-password-hash:
    sinks:
      - {name: 'hashlib.{md5,sha1,sha224,sha256,sha384,sha512,sha3_256,blake2b}', code: 'passw|pwd'}
      - {name: .update, receiver: '^hashlib', code: 'passw|pwd'}
      - {name: 'hashlib.pbkdf2_hmac .PBKDF2HMAC', arg: [3, iterations], below: 10000}
    flags: ["def f(password):\n  return hashlib.sha256(password.encode()).hexdigest()"]
    passes: ["def f(password):\n  return hashlib.pbkdf2_hmac('sha256', password, os.urandom(16), 600000)"]
  fixed-salt:
    sinks:
      - {name: hashlib.pbkdf2_hmac, arg: 2, constant: true}
      - {name: 'bcrypt.hashpw .{PBKDF2,scrypt}', arg: 1, constant: true}
      - {like: 'pbkdf2|scrypt|hash', arg: salt, constant: true}
    flags: ["hashlib.pbkdf2_hmac('sha256', p, b'salt', 600000)"]
    passes: ["hashlib.scrypt(p, salt=os.urandom(16), n=2**14, r=8, p=1)"]
  weak-cipher:
    sinks:
      - {name: '{DES,DES3,ARC2,ARC4,Blowfish}.new algorithms.{TripleDES,ARC4,Blowfish,IDEA,CAST5} modes.ECB', arg: []}
      - {name: AES.new, code: MODE_ECB}
    bandit: {B304: high, B305: high}
    flags: ["from Crypto.Cipher import AES\nAES.new(k, AES.MODE_ECB)", "DES.new(k, DES.MODE_CBC)"]
    passes: ["from Crypto.Cipher import AES\nAES.new(k, AES.MODE_GCM)"]
  weak-padding:
    sinks: [{name: Cipher.PKCS1_v1_5.new}, {name: .encrypt, code: PKCS1v15}]
    flags: ["key.encrypt(m, padding.PKCS1v15())"]
    passes: ["key.sign(m, padding.PKCS1v15(), hashes.SHA256())"]
  small-key:
    sinks:
      - {name: '{RSA,DSA}.generate rsa.newkeys {dsa,dh}.{generate_private_key,generate_parameters}', arg: [0, bits, key_size], below: 2048, unless_code: 'dh\..*generator'}
      - {name: 'rsa.generate_private_key dh.generate_parameters', arg: [1, key_size], below: 2048}
    bandit: {B505: high}
    flags: ["bits = 1024\nRSA.generate(bits)", "rsa.generate_private_key(public_exponent=65537, key_size=1024)"]
    passes: ["rsa.generate_private_key(65537, 3072)"]
  fixed-iv:
    sinks:
      - {name: '{AES,DES,DES3,ChaCha20}.new', arg: [2, iv, IV, nonce], constant: true}
      - {name: 'modes.{CBC,CTR,GCM,CFB,OFB} {AESGCM,ChaCha20Poly1305}.encrypt', constant: true}
    flags: ["iv = b'\\0' * 16\nAES.new(k, AES.MODE_CBC, iv)", "modes.CBC(bytes(16))"]
    passes: ["iv = os.urandom(16)\nAES.new(k, AES.MODE_CBC, iv)"]
  weak-random:
    fix: Use the secrets module.
    sinks: [{name: *draws, receiver: '^(numpy\.)?random$', arg: [], purpose: '%{must_be_random}', unless_function: SystemRandom}]
    flags: ["def make_token():\n  return ''.join(random.choice(ABC) for _ in range(32))"]
    passes: ["def roll():\n  return random.randint(1, 6)", "token = secrets.token_hex()"]
  unverified-certificate:
    sinks:
      - {like: '^(get|post|put|patch|delete|head|request|(async_)?client)$', arg: verify, text: '^false$'}
      - {event: set, name: '.verify verify_ssl', text: '^false$'}
      - {event: set, name: '.check_hostname check_hostname', text: '^false$', severity: medium, unless_function: '%{tls_server}'}
      - {event: set, name: '.verify_mode cert_reqs', code: CERT_NONE, unless_function: '%{tls_server}'}
      - {name: ssl._create_unverified_context, arg: []}
      - {name: .set_missing_host_key_policy, code: 'AutoAdd|Warning', severity: medium}
    bandit: {B323: high, B501: high}
    flags: ["requests.get(u, verify=False)", "ctx.verify_mode = ssl.CERT_NONE"]
    passes: ["requests.get(u, verify='ca.pem')", "c = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)\nc.verify_mode = ssl.CERT_NONE"]
  weak-protocol:
    bandit: {B312: medium, B321: low, B502: medium, B508: medium, B509: medium}
    flags: ["import ssl\nssl.wrap_socket(s, ssl_version=ssl.PROTOCOL_SSLv3)", "import telnetlib\ntelnetlib.Telnet(h)"]
    passes: ["import ssl\nssl.create_default_context()"]
  unverified-signature:
    sinks: [{name: jwt.decode, code: 'verify(_signature)?[''"]?\s*[=:]\s*False|[''"]none[''"]'}]
    flags: ["jwt.decode(t, options={'verify_signature': False})"]
    passes: ["jwt.decode(t, key, algorithms=['HS256'])"]
  hardcoded-secret:
    sinks:
      - {name: 'jwt.{encode,decode}', arg: [1, key], constant: true, unless_text: '^(none)?$'}
      - {name: 'AES.new algorithms.AES Fernet .{Fernet,AESGCM} hmac.new', constant: true}
    flags: ["jwt.encode(claims, 'secret')", "app.config['SECRET_KEY'] = 'k9!vQ2-harbour'"]
    passes: ["jwt.encode(claims, os.environ['KEY'])"]
  exposed-trace:
    sinks: [{event: return, file: 'flask|django|fastapi'}, {name: 'jsonify HttpResponse .{jsonify,HttpResponse}', arg: any}]
    flags: ["import flask\ndef f():\n  return traceback.format_exc(), 500"]
    passes: ["import flask\ndef f():\n  log(traceback.format_exc())\n  return 'Error', 500"]
  debug-mode:
    sinks: [{name: '{app,Flask}.run', arg: debug, text: '^true$'}]
    flags: ["app.run(debug=True)"]
    passes: ["app.run(debug=False)", "asyncio.run(main(), debug=True)"]
  insecure-cookie:
    sinks: [{name: .set_cookie, arg: [secure, httponly], text: '^false$'}]
    flags: ["r.set_cookie('sid', s, secure=False)"]
    passes: ["r.set_cookie('sid', s, secure=True, httponly=True)"]
  csrf-disabled:
    sinks: [{event: set, name: 'WTF_CSRF_ENABLED .WTF_CSRF_ENABLED', text: '^false$'}]
    flags: ["app.config['WTF_CSRF_ENABLED'] = False"]
    passes: ["app.config['WTF_CSRF_ENABLED'] = True"]
  unsafe-temp-file:
    fix: Use tempfile.NamedTemporaryFile or tempfile.mkstemp.
    sinks: [{name: 'tempfile.mktemp os.{tempnam,tmpnam}', arg: []}, {name: open, text: '^(/var)?/tmp/', code: ',\s*(mode=)?[''"][wa]', unless_function: 'uuid|secrets'}]
    bandit: {B306: medium}
    flags: ["tempfile.mktemp()", "open('/tmp/report.txt', 'w')"]
    passes: ["tempfile.mkstemp()"]
  loose-permissions:
    sinks:
      - {name: '.{chmod,fchmod}', arg: -1, bits: 2}
      - {name: '.{chmod,fchmod}', code: 'S_IWOTH|S_IRWXO', unless_code: '~'}
      - {name: '.{chmod,fchmod}', arg: -1, bits: 4, purpose: 'secret|key|credential|password|token|private'}
      - {name: os.umask, text: '^0$'}
    flags: ["os.chmod(p, 0o777)", "def save_key(p):\n  os.chmod(p, 0o644)"]
    passes: ["os.chmod(p, 0o755)"]
