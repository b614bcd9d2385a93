sources:
  - {name: '{req,request}.{query,body,params,headers,cookies,url,originalUrl,path,file,files,param,header,on} ctx.{query,params,querystring,headers} req.get {req,request}.{json,text,formData,nextUrl,signedCookies} event.{queryStringParameters,pathParameters}', origin: request}
  - {name: 'location.{hash,search,href} document.{URL,referrer,documentURI} window.name', origin: request}
  - {name: 'process.{argv,stdin} prompt window.prompt .question', origin: input}
  - {name: '.value', receiver: '(getElementById|querySelector|target)$', origin: input}
  - {name: '.{entryName,getEntries} entry.{path,fileName}', origin: archive}
  - {name: '{err,error,e}.stack', origin: trace}
  - {name: Math.random, origin: random}

flows:
  - {name: 'path.{join,resolve,normalize}', does: path, start: 0, clears: resolved}
  - {name: 'path.relative', does: copy, start: 1, clears: resolved}
  - {name: 'fs.realpathSync', does: copy, start: 0, clears: resolved}
  - {name: 'String URL RegExp Set Buffer.from JSON.parse decodeURI decodeURIComponent unescape atob {url,querystring,qs}.parse Object.{keys,values,entries,freeze} Array.from', does: copy, start: 0}
  - {name: 'promisify util.promisify', does: alias, start: 0}
  - {name: os.tmpdir, does: constant, text: /tmp}
  - {name: Buffer.alloc, does: copy, start: 0}
  - {name: util.format, does: printf, start: 0}
  - {name: .join, does: join}
  - {name: .concat, does: concat}
  - {name: '.{split,slice,substring,filter}', does: copy}
  - {name: '.{replace,replaceAll}', does: replace}
  - {name: '.{map,flatMap,some,every,then}', does: map}
  - {name: .get, receiver: 'Map|Params', does: lookup}
  - {name: '.{push,unshift}', does: concat, start: 0, into: receiver, append: true}
  - {name: Map.set, does: store}
  - {name: process.exit, does: exit}
  - {name: 'assert assert.ok', does: assert}

sanitizers:
  - {name: 'Number parseInt parseFloat Boolean BigInt Number.{parseInt,parseFloat} Math.{floor,round,min,max,abs} .{toFixed,toISOString,digest,tagged}', clears: text}
  - {name: 'encodeURIComponent querystring.stringify URLSearchParams.toString', clears: url html line path}
  - {name: 'encodeURI', clears: html line}
  - {name: 'xss he.encode', clears: html}
  - {name: path.basename, clears: path}
  - {name: JSON.stringify, clears: line code}
  - {name: 'String .toString', clears: nosql}

guards:
  - {name: '.{test,match} RegExp.exec isNaN Number.{isNaN,isFinite}', proves: text}
  - {name: '.{includes,has,indexOf,hasOwnProperty}', needle: 0}
  - {name: 'Object.hasOwn hasOwnProperty.call', needle: 1}
  - {name: .startsWith, proves: path, needs: resolved}
  - {name: .startsWith, proves: url, text: '^(/|https?://[^/]+/)'}
  - {name: .endsWith, proves: url, text: '^\.'}

rules:
  sql-injection:
    sinks: [{name: '.{whereRaw,orderByRaw,$queryRawUnsafe,$executeRawUnsafe}'}, {name: '.{query,execute,raw}', made_by: '^(?!map)', receiver: 'db|sql|pool|conn|knex|sequelize'}]
    flags: ["app.get('/', (req, res) => pool.query(req.query.q));", "function f(n) { knex('t').whereRaw(`name = '${n}'`); }"]
    passes: ["function f(id) { db.query(sql`SELECT * FROM t WHERE id = ${id}`); }"]
  nosql-injection:
    sinks:
      - {name: '.{find,findOne,findOneAndUpdate,updateOne,updateMany,deleteOne,deleteMany}', unless_code: '\$eq|=>|function|where\s*:', unless_function: 'typeof '}
      - {event: set, name: $where, taint: [{from: request parameter, severity: high}]}
    flags: ["app.post('/', (req, res) => User.findOne({name: req.body.name}));"]
    passes: ["app.post('/', (req, res) => User.findOne({name: String(req.body.name)}));"]
  command-injection:
    fix: Use execFile or spawn with an array of arguments and no shell.
    sinks:
      - {name: 'exec execSync execAsync execPromise {child_process,shelljs,cp}.{exec,execSync}'}
      - {name: &spawn 'spawn spawnSync execFile execFileSync child_process.{spawn,spawnSync,execFile,execFileSync}', arg: [0, 1], code: 'shell\s*:\s*(true|[''"])'}
      - name: *spawn
        arg: all
        taint:
          - {from: request input parameter, after: '%{shell}', severity: high}
          - {from: request, after: '^$', severity: high}
    flags:
      - "const {exec} = require('node:child_process'); function f(d) { exec(`ls ${d}`); }"
      - "import cp from 'child_process'; const f = d => cp.spawn('sh', ['-c', 'ls ' + d]);"
      - "const run = util.promisify(require('child_process').exec); async function f(d) { await run('ls ' + d); }"
    passes: ["function f(d) { execFile('ls', ['--', d]); }", "function f(s) { return /a/.exec(s); }"]
  code-injection:
    fix: Use JSON.parse for data, or choose the action from a fixed table.
    sinks:
      - {name: 'eval {window,global,globalThis}.eval vm.{runInContext,runInNewContext,runInThisContext,Script,compileFunction}'}
      - {name: Function, arg: -1}
      - {name: 'setTimeout setInterval', text: '\(.*…'}
    flags: ["function f(s) { return eval(s); }", "function f(s) { return new Function('return ' + s)(); }"]
    passes: ["function f(s) { return JSON.parse(s); }", "function f(next) { setTimeout(next, 10); }"]
  unsafe-reflection:
    sinks: [{name: require}]
    flags: ["app.get('/', (req, res) => require(req.query.m));"]
    passes: ["const m = require('./m');"]
  template-injection:
    sinks: [{name: '{ejs,pug,handlebars,Handlebars,mustache,Mustache}.{render,compile} nunjucks.renderString {_,lodash}.template'}]
    flags: ["app.get('/', (req, res) => ejs.render('Hi ' + req.query.n));"]
    passes: ["app.get('/', (req, res) => ejs.render('Hi <%= n %>', {n: req.query.n}));"]
  regex-injection:
    sinks: [{name: RegExp}]
    flags: ["function f(w) { return new RegExp('^' + w); }"]
    passes: ['function f(w) { return new RegExp("^" + w.replace(/[.*+?^${}()|[\]\\]/g, "\\$&")); }']
  regex-backtracking:
    sinks: [{name: RegExp, text: '%{backtracking}'}]
    flags: ["/^([a-z]+)*$/.test(s);"]
    passes: ["/^[a-z]*$/.test(s);"]
  xss:
    fix: Escape it for HTML, set textContent, or render it with a template that escapes.
    sinks:
      - {name: '.{send,write,end}', receiver: '^(res|resp|response)\b', made_by: '^(?!map|list|JSON|\w+\.(body|query|params)$)', unless_function: 'text/plain|application/json'}
      - event: set
        name: '.{innerHTML,outerHTML} __html'
        taint: &dom
          - {from: request input, severity: high}
          - {from: parameter, severity: medium}
          - {from: unknown, severity: low}
      - {name: 'document.{write,writeln} .{html,insertAdjacentHTML}', arg: -1, taint: *dom}
    flags:
      - "app.get('/', (req, res) => { const {n} = req.query; res.send(`<b>${n}</b>`); });"
      - "function show(el, text) { el.innerHTML = text; }"
    passes:
      - "app.get('/', (req, res) => res.send({n: req.query.n}));"
      - "function show(el, text) { el.innerHTML = DOMPurify.sanitize(text); }"
      - "app.get('/', (req, res) => res.send('<b>' + req.query.n.replace(/</g, '&lt;')));"
  prototype-pollution:
    sinks:
      # A merge that calls itself, or a walk down a path of keys.
      - event: store
        function: '\b\w+\(\s*\w+\[(\w+)\][^,()]{0,20},\s*\w+\[\1\]|\b(\w+)\s*=\s*\2\[|\.split\([''"]\.[''"]\)\.reduce'
        unless_file: '__proto__|Object\.create\(null\)'
        unless_code: '^\w+\[(i|j|\d+)\]'
      - {event: store, code: '^\w+\[[^\]''"]+\]\[', taint: [{from: request, severity: medium}], unless_file: '__proto__|Object\.create\(null\)'}
    flags:
      - "function merge(a, b) { for (const k in b) { if (typeof b[k] === 'object') merge(a[k], b[k]); else a[k] = b[k]; } }"
      - "function set(o, path, v) { const ks = path.split('.'); const last = ks.pop(); for (const k of ks) o = o[k]; o[last] = v; }"
    passes:
      - "function merge(a, b) { for (const k in b) { if (k === '__proto__') continue; if (b[k].x) merge(a[k], b[k]); else a[k] = b[k]; } }"
      - "function count(seen, word) { seen[word] = 1; }"
  header-injection:
    sinks: [{name: '.setHeader {res,response}.{set,header,append}', arg: 1}]
    flags: ["app.get('/', (req, res) => res.setHeader('X-Name', req.query.n));"]
    passes: ["app.get('/', (req, res) => res.setHeader('X-Name', encodeURIComponent(req.query.n)));"]
  reflected-origin:
    sinks: [{name: '.{setHeader,set,header}', arg: 1, code: allow-origin}]
    flags: ["app.use((req, res) => res.set('Access-Control-Allow-Origin', req.headers.origin));"]
    passes: ["app.use((req, res) => { const o = req.headers.origin; if (OK.includes(o)) res.set('Access-Control-Allow-Origin', o); });"]
  path-traversal:
    sinks:
      - {name: '{fs,promises,fs-extra}.{readFile,writeFile,appendFile,unlink,rm,rmdir,readdir,open}{,Sync} fs.create{Read,Write}Stream'}
      - {name: '{fs,promises}.{copyFile,rename}{,Sync}', arg: [0, 1]}
      - {name: '.{sendFile,download}', unless_code: '\broot\b'}
    flags:
      - "const fs = require('fs/promises'); const f = n => fs.readFile(path.join(__dirname, n));"
      - "for (const e of zip.getEntries()) fs.writeFileSync(path.join(out, e.entryName), e.getData());"
    passes:
      - "function f(n) { const p = path.resolve(BASE, n); if (!p.startsWith(BASE + path.sep)) return; return fs.readFileSync(p); }"
      - "function f(file) { return fs.readFileSync(file); }"
  archive-traversal:
    sinks: [{event: set, name: preservePaths, text: '^true$'}]
    flags: ["tar.x({file, preservePaths: true});"]
    passes: ["tar.x({file, cwd});"]
  request-forgery:
    sinks: [{name: 'fetch node-fetch axios got {axios,got,superagent,needle}.{get,post,put,delete,head} {http,https}.{get,request}', arg: [0], made_by: '^(?!map)'}]
    flags: ["app.get('/', (req, res) => fetch(req.query.u));"]
    passes: ["app.get('/', (req, res) => { const u = new URL(req.query.u); if (!HOSTS.has(u.hostname)) return; fetch(u); });"]
  open-redirect:
    sinks:
      - {name: '.redirect location.{assign,replace}', arg: -1}
      - {event: set, name: 'location.href window.location Location'}
    flags: ["app.get('/', (req, res) => res.redirect(req.query.next));"]
    passes: ["app.get('/', (req, res) => res.redirect('/home?from=' + req.query.next));"]
  unsafe-deserialization:
    sinks: [{name: '.unserialize unserialize funcster.deepDeserialize'}, {name: '{yaml,js-yaml}.load', code: 'FULL_SCHEMA|js-types|unsafe'}]
    flags: ["const s = require('node-serialize'); function f(t) { return s.unserialize(t); }"]
    passes: ["function f(t) { return JSON.parse(t); }"]
  xml-entities:
    sinks: [{event: set, name: 'noent replaceEntities', text: '^true$'}]
    flags: ["libxml.parseXml(t, {noent: true});"]
    passes: ["libxml.parseXml(t, {noent: false});"]
  weak-hash:
    sinks: [{name: 'createHash .{createHash,createSign} subtle.digest', text: '%{weak_hash}'}, {name: 'md5 sha1 {CryptoJS,crypto-js}.{MD5,SHA1}', arg: []}]
    flags: ["crypto.createHash('md5');"]
    passes: ["crypto.createHash('sha256');"]
  weak-password-hash:
    sinks:
      - {name: createHash.update, code: 'update\([^)]*(passw|pwd)'}
      - {name: '.{pbkdf2,pbkdf2Sync}', arg: 2, below: 10000}
      - {name: '{bcrypt,bcryptjs}.{hash,hashSync}', arg: 1, below: 10}
    flags: ["crypto.createHash('sha256').update(password).digest('hex');"]
    passes: ["bcrypt.hash(password, 12);"]
  fixed-salt:
    sinks: [{name: '.{pbkdf2,pbkdf2Sync,scrypt,scryptSync}', arg: 1, constant: true}]
    flags: ["crypto.scryptSync(p, 'salt', 32);"]
    passes: ["crypto.scryptSync(p, crypto.randomBytes(16), 32);"]
  weak-cipher:
    sinks:
      - {name: '.{createCipheriv,createDecipheriv}', text: '%{weak_cipher}|ecb'}
      - {name: 'crypto.createCipher {DES,TripleDES,RC4}.encrypt', arg: []}
      - {event: set, name: mode, code: 'mode\.ECB'}
    flags: ["const how = 'aes-128-ecb'; crypto.createCipheriv(how, k, null);"]
    passes: ["crypto.createCipheriv('aes-256-gcm', k, iv);"]
  weak-padding:
    sinks: [{name: '.{publicEncrypt,privateDecrypt}', code: 'RSA_(PKCS1|NO)_PADDING'}]
    flags: ["crypto.publicEncrypt({key, padding: constants.RSA_PKCS1_PADDING}, m);"]
    passes: ["crypto.publicEncrypt(key, m);"]
  small-key:
    sinks: [{event: set, name: modulusLength, below: 2048}, {name: '.createDiffieHellman rsa.generateKeyPair', arg: [0, bits], below: 2048}]
    flags: ["crypto.generateKeyPairSync('rsa', {modulusLength: 1024});"]
    passes: ["crypto.generateKeyPairSync('rsa', {modulusLength: 3072});"]
  fixed-iv:
    sinks: [{name: .createCipheriv, arg: 2, constant: true, unless_text: '^(null)?$', unless_function: randomFill}]
    flags: ["const iv = Buffer.alloc(16, 0); crypto.createCipheriv('aes-256-cbc', k, iv);"]
    passes: ["const iv = crypto.randomBytes(16); crypto.createCipheriv('aes-256-cbc', k, iv);"]
  weak-random:
    fix: Use crypto.randomBytes, randomInt or randomUUID.
    sinks: [{name: 'Math.random crypto.pseudoRandomBytes', arg: [], purpose: '%{must_be_random}'}]
    flags: ["const sessionId = Math.random().toString(36);"]
    passes: ["const delay = Math.random() * 100;"]
  unverified-certificate:
    sinks: [{event: set, name: 'rejectUnauthorized strictSSL .{rejectUnauthorized,NODE_TLS_REJECT_UNAUTHORIZED}', text: '^(false|0)$', unless_function: '%{tls_server}'}]
    flags: ["new https.Agent({rejectUnauthorized: false});", "process.env.NODE_TLS_REJECT_UNAUTHORIZED = '0';"]
    passes: ["new https.Agent({ca});", "https.createServer({key, cert, rejectUnauthorized: false});"]
  weak-protocol:
    sinks: [{event: set, name: 'secureProtocol minVersion', text: '%{old_tls}'}]
    flags: ["tls.connect({minVersion: 'TLSv1'});"]
    passes: ["tls.connect({minVersion: 'TLSv1.2'});"]
  unverified-signature:
    sinks:
      - {name: '{jwt,jsonwebtoken}.decode', arg: [], severity: medium, unless_function: '\.verify\('}
      - {name: '{jwt,jsonwebtoken}.verify', code: '[''"]none[''"]'}
    flags: ["function user(t) { return jwt.decode(t); }"]
    passes: ["function user(t) { return jwt.verify(t, key, {algorithms: ['HS256']}); }"]
  hardcoded-secret:
    sinks: [{name: '{jwt,jsonwebtoken}.{sign,verify} .{createHmac,createCipheriv}', arg: 1, constant: true, unless_text: '^(null|\d*)$'}]
    flags: ["jwt.sign(claims, 'secret');"]
    passes: ["jwt.sign(claims, process.env.KEY);"]
  exposed-trace:
    sinks: [{name: '.{send,json,end}'}]
    flags: ["app.use((err, req, res, next) => res.status(500).send(err.stack));"]
    passes: ["app.use((err, req, res, next) => { console.error(err.stack); res.send('Error'); });"]
  insecure-cookie:
    sinks: [{name: .cookie, arg: [secure, httpOnly], text: '^false$'}]
    flags: ["res.cookie('sid', s, {httpOnly: false});"]
    passes: ["res.cookie('sid', s, {httpOnly: true, secure: true});"]
  unsafe-temp-file:
    fix: Make a private folder with fs.mkdtemp.
    sinks: [{name: 'fs.{writeFile,writeFileSync,createWriteStream}', text: '^(/var)?/tmp/', unless_function: 'random|uuid|wx'}]
    flags: ["fs.writeFileSync('/tmp/report.txt', data);"]
    passes: ["fs.writeFileSync(path.join(fs.mkdtempSync('/tmp/r-'), 'a'), data);"]
  loose-permissions:
    sinks: [{name: '.{chmod,chmodSync}', arg: 1, bits: 2}, {name: '.{chmod,chmodSync}', arg: 1, text: '^0?[67][0-7][2367]$', code: '[''"]\d'}, {name: '.{writeFile,writeFileSync}', arg: mode, bits: 2}]
    flags: ["fs.chmodSync(p, 0o666);", "fs.chmodSync(p, '777');"]
    passes: ["fs.chmodSync(p, 0o600);"]
