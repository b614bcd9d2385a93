# What holds in every language. `like` is matched against a name in snake_case.
# The examples here are in JavaScript.

numbers: '((un)?signed)?(u?int(eger)?\d*(_t)?|long(long)?|short|float\d*|double|decimal|bool(ean)?|s?size_t|[uif](8|16|32|64|128|size)|guid|uuid|date(time)?)|unsigned'

# Code that refuses or replaces these characters has met these hazards.
characters:
  - {text: '\[\^[^\]]*(a-z|\\w|0-9|\\d)|(?-i:\\W|\\D)', hazards: text}
  - {text: '\.\\?\.|^\\?/$', hazards: path}
  - {text: '\\[rn]|\\x0[0ad]|\\u000|cntrl|\\s', hazards: line}
  - {text: '^[^a-z]*<|&lt', hazards: html}
  - {text: '^[^a-z]*[;|`]', hazards: shell}
  - {text: '^[^a-z]*''', hazards: sql quotes xpath shell}
  - {text: '^[^a-z]*\*', hazards: ldap regex}
  - {text: '__proto__', hazards: prototype}

flows:
  - {like: '^(trim\w*|[lr]?strip|to_?(lower|upper)(_?case|_invariant)?|lower|upper|to_string|c_str|clone)$', receiver: '^(?!strings$).', does: copy}

# The result of any other unknown call may be made from its arguments.
lookups:
  - like: '(^|_)(get|find|fetch|load|lookup|select|search|query|exec(ute)?|read|open|list|filter|exclude|count|exists?|create|insert|update|delete|save|send|post|request|call|verify|check|authenticate|login|render|sign|is|has|can|contains|matches|compare|equals)($|_)'

sanitizers:
  # These escape quotes and add none, so they help only between quotes.
  - {name: 'mysql_real_escape_string esc_sql .{escape_string,escapeSql} MySqlHelper.EscapeString', clears: sql quotes}
  - {like: '^(len|length|size|count|strn?len|wcslen|scheme|protocol|(last_)?index_of|hexdigest)$', clears: text}
  - {name: '.{length,Length,Count,scheme,Scheme,protocol}', clears: text}
  - {like: '^(?!.*unescape).*((html|xml|xss).*(escape|encode|sanitiz|clean)|(escape|encode|sanitiz|clean).*(html|xml|xss))', clears: html xpath}
  - {like: '(^|_)(sanitiz|sanitis|escap|clean|neutrali[sz]|scrub|purif|quote|esc($|_)|kses|safe_|secure_|validated?_|slugify|mask|redact)', clears: text}
  - {like: 'json_?encode$', clears: html line}
  - {like: '(^|_)(hash|encrypt)|(^|_)(url|uri|percent|hex|base64)_?encode|^encode_(for|url|uri)', clears: text}

guards:
  - {like: '^(validate|ensure|assert_)|^(check|verify|require)_.*(path|url|host|name|input|valid|safe|allowed|bound|length|size)', proves: text bounds, when: returns}
  - {like: '(^|_)(is_?)?(valid|safe|allowed|permitted|trusted|whitelisted|allowlisted|within|inside)($|_)|^is_(sub|private|public|internal|local|loopback|global)|^(has|contains)_\w*(invalid|illegal|unsafe|danger|special|traversal)|^is_(invalid|unsafe|dangerous)', proves: text bounds}
  - {like: '^is_?(print(able)?|cntrl|control|graph(ic)?)$', proves: line}
  - {like: '^is_(private|loopback|global|link_local)$', member: true, proves: url}
  - {like: '^(is|all)_?(ascii_)?(al(pha)?_?num(eric)?|alpha(betic)?|x?digit|numeric|decimal|identifier|letter(_or_digit)?|integer|int|uuid|ip(v[46])?)$', proves: text}

rules:
  sql-injection:
    sinks:
      - like: 'query|exec|prepare|sql|statement|command|^raw|^(all|get|run|each|select|fetch\w*|update|text)$'
        arg: any
        text: '%{sql}'
        # Entity Framework turns these interpolations into parameters.
        unless_code: '(Interpolated|\.(From|Execute)Sql)(Async)?\(\s*\$'
      - event: return
        text: '^\s*(?=select|insert|update|delete)%{sql}'
        taint: [{from: request input parameter, after: '%{sql_value}', severity: medium}]
    flags:
      - "function f(id) { const q = 'SELECT * FROM t WHERE id = ' + id; return db.query(q); }"
      - "function f(name) { return `SELECT * FROM t WHERE name = '${name}'`; }"
    passes:
      - "function f(id) { return db.query('SELECT * FROM t WHERE id = ?', [id]); }"
      - "function f(ids) { db.query(`SELECT * FROM t WHERE id IN (${ids.map(() => '?').join()})`, ids); }"
      - "function f(name) { return `Please select a file from ${name}`; }"
  xpath-injection:
    sinks:
      - {like: 'xpath|eval|select|find|query|compile', arg: any, text: '^\.?/[^…]*\[[^\]]*[=,]\s*\\?[''"]?…'}
    flags: ["function f(doc, n) { return xpath.select(`//user[@name='${n}']`, doc); }"]
    passes: ["function f(doc, n) { return xpath.select('//user', doc).filter(u => u.name === n); }"]
  ldap-injection:
    sinks:
      - {like: 'search|find|query', arg: any, text: '\(\w+=\*?…'}
      - {event: set, like: 'filter$', text: '^\(.*\w=\*?…'}
    flags: ["function f(u) { client.search(base, {filter: `(uid=${u})`}); }"]
    passes: ["function f(u) { client.search(base, {filter: `(uid=${escapeFilter(u)})`}); }"]
  xss:
    sinks:
      - event: return
        text: '%{html}'
        taint:
          - {from: request, after: '%{html}', severity: high}
          - {from: parameter, after: '%{html}', severity: medium}
      # Markup that is built here and shown by another file.
      - {event: set, text: '%{html}', taint: [{from: request, after: '%{html}', severity: medium}], last_resort: true}
    flags:
      - "page.body += '<li>' + req.query.name + '</li>';"
      - "function greet(name) { return '<p>Hello ' + name + '</p>'; }"
      - "function greet(name) { return '<p>Hello ' + name.unescapeHtml() + '</p>'; }"
    passes: ["function greet(name) { return '<p>Hello ' + escapeHtml(name) + '</p>'; }"]
  log-injection:
    sinks:
      - &log {like: '^(info|warn(ing)?|error|debug|critical|fatal|severe|exception|print(ln)?|log(_\w+)?)f?$', receiver: 'log(ger|ging|rus)?(\.get_?logger)?$', arg: any, unless_code: '%[qr]'}
      - {<<: *log, taint: [{from: parameter, root: '^\d+_(user_?(name|input|agent)|login|email|raw_input|untrusted\w*)$', severity: low}]}
      # A function that exists to write or format a log entry.
      - {<<: *log, purpose: '(^|_)log($|_)', taint: [{from: parameter, severity: low}]}
      - event: return
        like: '(^|_)log($|_)'
        unless_text: '/…'
        taint: [{from: request parameter, after: '[^…]', severity: low}]
    flags:
      - "app.get('/', (req, res) => { logger.info('user ' + req.query.name); });"
      - "function logLine(text) { return `[${Date.now()}] ${text}`; }"
    passes:
      - "app.get('/', (req, res) => { logger.info('user ' + req.query.name.replace(/[\\r\\n]/g, '')); });"
      - "function save(name) { logger.info('saving ' + name); }"
  logged-secret:
    sinks: [*log]
    flags: ["function login(user, password) { logger.debug(`${user}:${password}`); }"]
    passes: ["function login(user, password) { logger.debug(`${user}: ${password.length}`); }"]
  header-injection:
    sinks:
      - event: store
        like: 'headers?$'
        arg: 1
        code: '^(res|resp|response)\b'
        taint: [{from: request, severity: medium}]
      - event: store
        like: 'headers?$'
        arg: 1
        purpose: 'header|response'
        taint: [{from: parameter, severity: low}]
        unless_code: 'authorization'
      - like: 'write|send|print|puts'
        arg: any
        text: '^HTTP/1\.|\\r\\n[\w-]+: '
        taint: &raw_header [{from: request parameter, after: '(^|\\n)(?!content-length)[\w-]+: [^\\]*$', severity: medium}]
      - {event: return, text: '^HTTP/1\.|^[\w-]+: .*\\r\\n', taint: *raw_header}
    flags:
      - 'function f(s, to) { s.write("HTTP/1.1 302 Found\r\nLocation: " + to + "\r\n\r\n"); }'
      - "app.get('/', (req, res) => { res.headers['X-Name'] = req.query.name; });"
    passes:
      - 'function f(s, body) { s.write("HTTP/1.1 200 OK\r\nServer: x\r\n\r\n" + body); }'
  request-forgery:
    sinks:
      - {event: return, taint: [{from: parameter, after: '^https?://$', severity: low}], text: '^https?://…\.\w'}
    flags: ["function site(team) { return `https://${team}.example.com/api`; }"]
    passes: ["function site(team) { if (!/^[a-z]+$/.test(team)) throw Error(); return `https://${team}.example.com`; }"]
  open-redirect:
    sinks:
      - {event: store, arg: 1, code: '^[^=]*\[[''"]location[''"]\]\s*=', unless_code: '^\W*(data|context|ctx|form|row|user|params|_?session)\b'}
      - {like: '^((set|add|append|put|send)_)?header$|^(set|add|append)$', arg: 1, code: '(header|\bres(p|ponse)?\b)[^''"]*\(\s*[''"]location[''"]'}
    flags: ["res.setHeader('Location', req.query.to);", "reply.headers['location'] = req.query.to;"]
    passes: ["res.setHeader('Location', '/items/' + req.query.id);", "row['location'] = req.query.city;"]
  weak-random:
    sinks:
      - {like: '^((set|add|create|new|http)_?)?(raw)?cookie$', arg: [1, value, Value], taint: &drawn [{from: random, severity: medium}], unless_file: &strong SecureRandom}
      - {like: '^(set(_attribute|_string)?|put(_value)?|add|append)$', receiver: '(session|cookies)$', arg: 1, taint: *drawn, unless_file: *strong}
      - {event: set, receiver: '(session|cookies)$', taint: *drawn}
      # A draw on the same line, or in a function with such a name, is reported where it is made.
      - {event: set, like: '%{must_be_random}', taint: *drawn, unless_file: *strong, unless_code: 'rand|\w\(', last_resort: true}
    flags:
      - "const n = Math.floor(Math.random() * 1e9); res.cookie('keep', n.toString(36));"
      - "const n = Math.random(); req.session.keep = String(n);"
      - "const n = Math.random(); user.resetToken = `r${n}`;"
    passes: ["const n = Math.random(); res.cookie('keep', crypto.randomUUID(), {maxAge: n});"]
  partial-host-check:
    sinks:
      - like: '^(ends_?with|has_suffix|includes|contains|starts_?with|has_prefix)$'
        arg: -1
        text: '%{domain}'
        code: '^[^"'']*(url|uri|host|domain|origin|netloc|refer|target|redirect)'
        unless_code: '^[^"'']*(hosts|domains|origins|urls|list)\b'
      - like: '^(ends_?with|has_suffix)$'
        arg: -1
        text: '^…$'
        code: '^[^,]*(host(name)?|netloc)(\(\))?(\.ends_?with\(|,)[^"'']*$'
        unless_function: '[''"`]\.[''"{$]'
    flags:
      - "function ok(url) { return new URL(url).hostname.endsWith('example.com'); }"
      - "function ok(u, domain) { return u.hostname.endsWith(domain); }"
    passes:
      - "function ok(url) { return new URL(url).hostname.endsWith('.example.com'); }"
      - "function ok(u, domain) { return u.hostname.endsWith('.' + domain); }"
  hardcoded-secret:
    sinks:
      - {event: set, like: '%{secret}', constant: true, unless_text: '%{placeholder}|^(?-i:[a-zA-Z][a-z]{0,11}|[A-Z]+)$'}
      - {event: set, like: 'token$', text: '^(?=.*\d)[\w.-]{16,}$', unless_text: '%{placeholder}'}
      - {event: compare, like: '%{password}$', constant: true, unless_text: '%{placeholder}'}
      - event: literal
        severity: high
        text: '(?-i:\b(AKIA(?!\w*EXAMPLE)[A-Z0-9]{16}\b|gh[pousr]_[A-Za-z0-9]{36}|xox[bap]-\d{10}|sk_live_\w{20}|AIza[\w-]{35})|PRIVATE KEY-----(\\n|\s)+[A-Za-z0-9+/]{40})'
      - event: literal
        text: '^[\w+]+://[\w.-]+:(?!\w{0,4}(pass(word)?|pwd|secret)@|your)[^@/\s${<%]{4,}@|;\s*(password|pwd)=(?!\w{0,4}(pass(word)?|secret)(;|$)|your|\*)[^;\s${<%''"]{4,}'
    flags:
      - "const dbPassword = 'k9!vQ2-harbour';"
      - "function login(password) { return password === 'letmein42'; }"
      - "connect('postgres://app:k9vQ2harbour@db/app');"
    passes:
      - "const dbPassword = process.env.DB_PASSWORD;"
      - "const apiKey = 'YOUR_API_KEY', passwordLabel = 'Password:', token = '';"
      - "labels.password = 'Contraseña';"
