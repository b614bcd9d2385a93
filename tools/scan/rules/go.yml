sources:
  - {name: '{http.Request,r,req}.{URL,FormValue,PostFormValue,Form,PostForm,Header,Body,Cookie,Referer,UserAgent,PathValue,FormFile,RequestURI} Context.{Query,DefaultQuery,Param,PostForm,GetHeader,QueryParam,FormValue} mux.Vars chi.URLParam', origin: request}
  - {name: 'os.{Args,Stdin} flag.{Arg,Args}', origin: input}
  - {name: 'fmt.{Scan,Scanln,Scanf}', origin: input, into: any}
  - {name: 'zip.{OpenReader,NewReader,File,Reader} tar.{NewReader,Header,Reader}', origin: archive}
  - {name: debug.Stack, origin: trace}
  - {like: '^(u?int\d*_?n?|float\d+)$', receiver: '^math\.rand', origin: random}

flows:
  - {name: 'fmt.{Sprintf,Errorf}', does: printf, start: 0}
  - {name: fmt.Fprintf, does: printf, start: 1, into: 0, append: true}
  - {name: 'fmt.{Sprint,Sprintln}', does: concat, start: 0}
  - {name: '{filepath,path}.Join', does: path, start: 0, clears: resolved}
  - {name: '{filepath,path}.{Clean,Abs,EvalSymlinks}', does: copy, start: 0, clears: resolved}
  - {name: os.TempDir, does: constant, text: /tmp}
  - {name: filepath.Rel, does: copy, start: 1, clears: resolved}
  - {name: strings.Join, does: join, start: 0}
  - {name: 'strings.{Replace,ReplaceAll,NewReplacer}', does: replace, start: 0}
  - {name: '.{ReplaceAllString,Replace}', does: replace}
  - {name: 'string strings.{TrimSpace,Trim,TrimPrefix,TrimSuffix,ToLower,ToUpper,Split,Fields,NewReader} url.{Parse,ParseRequestURI,QueryUnescape} {io,ioutil}.ReadAll bufio.{NewReader,NewScanner} bytes.NewReader json.NewDecoder regexp.{MustCompile,Compile} net.{LookupIP,ParseIP} filepath.Dir {os,fs}.FileMode', does: copy, start: 0}
  - {name: .String, does: copy}
  - {name: .Get, receiver: 'Query|Header|Form', does: lookup}
  - {name: append, does: concat}
  - {name: '.{WriteString,WriteRune,WriteByte}', receiver: '^(?!io$)', does: concat, start: 0, into: receiver, append: true}
  - {name: 'panic os.Exit log.{Fatal,Fatalf,Fatalln}', does: exit}

sanitizers:
  - {name: 'strconv.{Atoi,ParseInt,ParseUint,ParseFloat,ParseBool,Itoa} int int64 uuid.Parse .EncodeToString', clears: text}
  - {name: 'html.EscapeString template.{HTMLEscapeString,HTMLEscaper}', clears: html xpath}
  - {name: 'url.{QueryEscape,PathEscape} Values.Encode', clears: url html line path}
  - {name: '{filepath,path}.Base', clears: path}
  - {name: regexp.QuoteMeta, clears: regex}
  - {name: 'strconv.Quote json.Marshal', clears: line html}

guards:
  - {name: '.{MatchString,Match} net.ParseIP', proves: text}
  - {name: 'strings.{Contains,ContainsAny,ContainsRune,Index} slices.Contains', needle: 1}
  - {name: strings.HasPrefix, proves: path, needs: resolved}
  - {name: strings.HasPrefix, proves: url, text: '¦(/|https?://[^/]+/)'}
  - {name: strings.HasSuffix, proves: url, text: '¦\.'}
  - {name: 'strconv.{Atoi,ParseInt}', proves: text}

rules:
  sql-injection:
    sinks: [{name: '.{Query,QueryRow,Exec,Prepare,Raw,Where,Order}', receiver: 'db|sql|tx|conn'}]
    flags: ["func f(db *sql.DB, n string) { q := fmt.Sprintf(\"SELECT * FROM t WHERE n = '%s'\", n); db.QueryContext(ctx, q) }"]
    passes: ['func f(db *sql.DB, n string) { db.Query("SELECT * FROM t WHERE n = ?", n) }']
  command-injection:
    fix: Give exec.Command a fixed program and separate arguments, not sh -c.
    sinks:
      - name: 'exec.{Command,CommandContext}'
        arg: all
        taint:
          - {from: request input parameter, after: '%{shell}', severity: high}
          - {from: unknown, after: '%{shell}', severity: medium}
      - {name: exec.Command, taint: [{from: request, severity: high}]}
    flags: ['func f(d string) { exec.Command("sh", "-c", "ls "+d).Run() }']
    passes: ['func f(d string) { exec.Command("ls", "--", d).Run() }', 'func f(d string) { exec.Command("sh", "-c", `ls "$1"`, "_", d) }']
  template-injection:
    sinks: [{name: New.Parse}]
    flags: ['func f(n string) { template.New("t").Parse("Hi " + n) }']
    passes: ['func f(n string) { t, _ := template.New("t").Parse("Hi {{.}}"); t.Execute(w, n) }']
  xss:
    fix: Escape it with html.EscapeString, or render it with html/template.
    sinks:
      - {name: 'ResponseWriter.Write w.Write', unless_function: &plain 'text/plain|application/json'}
      - {name: 'fmt.{Fprint,Fprintln,Fprintf} io.WriteString', arg: [1, 2, 3, 4], code: '^[\w.]+\((w|rw|res|resp|writer|c\.Writer),', unless_code: '^[^%]*%d[^%]*$', file: 'ResponseWriter|c\.Writer', unless_function: *plain}
      - {name: 'template.{HTML,JS,HTMLAttr}', taint: [{from: request, severity: high}, {from: parameter, severity: medium}]}
    flags: ['func f(w http.ResponseWriter, r *http.Request) { fmt.Fprintf(w, "<b>%s</b>", r.URL.Query().Get("n")) }']
    passes: ['func f(w http.ResponseWriter, r *http.Request) { fmt.Fprintf(w, "<b>%s</b>", html.EscapeString(r.FormValue("n"))) }']
  header-injection:
    sinks: [{name: 'Header.{Set,Add}', arg: 1, taint: [{from: request, severity: low}]}]
    flags: ['func f(w http.ResponseWriter, r *http.Request) { w.Header().Set("X-N", r.FormValue("n")) }']
    passes: ['func f(w http.ResponseWriter, r *http.Request) { w.Header().Set("X-N", url.QueryEscape(r.FormValue("n"))) }']
  reflected-origin:
    sinks: [{name: 'Header.{Set,Add}', arg: 1, code: allow-origin}]
    flags: ['func f(r *http.Request) { w.Header().Set("Access-Control-Allow-Origin", r.Header.Get("Origin")) }']
    passes: ['func f(r *http.Request) { o := r.Header.Get("Origin"); if allowed[o] { w.Header().Set("Access-Control-Allow-Origin", o) } }']
  log-injection:
    flags: ['func f(r *http.Request) { log.Printf("user %s", r.FormValue("n")) }']
    passes: ['func f(r *http.Request) { log.Printf("user %q", r.FormValue("n")) }']
  path-traversal:
    sinks:
      - {name: 'os.{Open,OpenFile,Create,ReadFile,WriteFile,Remove,RemoveAll,ReadDir} ioutil.{ReadFile,WriteFile,ReadDir} Context.File'}
      - {name: http.ServeFile, arg: 2}
    flags:
      - 'func f(n string) { os.ReadFile(filepath.Join("/srv", n)) }'
      - 'func f(p string) { z, _ := zip.OpenReader(p); for _, e := range z.File { os.Create(filepath.Join(out, e.Name)) } }'
    passes:
      - 'func f(n string) { p := filepath.Join(base, n); if !strings.HasPrefix(p, base+"/") { return }; os.ReadFile(p) }'
      - 'func f(n string) { if !filepath.IsLocal(n) { return }; os.ReadFile(filepath.Join(base, n)) }'
  request-forgery:
    sinks:
      - {name: '{http,Client,DefaultClient}.{Get,Post,Head,PostForm}'}
      - {name: 'http.{NewRequest,NewRequestWithContext}', arg: -2}
    flags: ['func f(r *http.Request) { http.Get(r.FormValue("u")) }']
    passes: ['func f(r *http.Request) { u, _ := url.Parse(r.FormValue("u")); if u.Host != "example.com" { return }; http.Get(u.String()) }']
  open-redirect:
    sinks: [{name: http.Redirect, arg: 2}, {name: Context.Redirect, arg: 1}]
    flags: ['func f(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, r.FormValue("next"), 302) }']
    passes: ['func f(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/home", 302) }']
  xml-entities:
    sinks: [{like: '^(new|parse\w*|read\w*)$', code: 'XMLParseNoEnt|XML_PARSE_NOENT'}]
    flags: ['func f() { parser.New(parser.XMLParseNoEnt) }']
    passes: ['func f() { parser.New() }']
  weak-hash:
    sinks: [{name: '{md4,md5,sha1}.{New,Sum}', arg: []}]
    flags: ['func f(b []byte) { md5.Sum(b) }']
    passes: ['func f(b []byte) { sha256.Sum256(b) }']
  weak-password-hash:
    sinks:
      - {name: '{md5,sha1}.Sum sha256.Sum256 sha512.Sum512 {md5,sha1,sha256,sha512}.New.Write', code: 'passw|pwd'}
      - {name: pbkdf2.Key, arg: [2], below: 10000}
    flags: ['func f(password string) { sha256.Sum256([]byte(password)) }']
    passes: ['func f(password string) { bcrypt.GenerateFromPassword([]byte(password), 12) }']
  fixed-salt:
    sinks: [{name: '{pbkdf2,scrypt,argon2}.Key argon2.IDKey', arg: 1, constant: true}]
    flags: ['func f(p []byte) { scrypt.Key(p, []byte("salt"), 32768, 8, 1, 32) }']
    passes: ['func f(p, salt []byte) { scrypt.Key(p, salt, 32768, 8, 1, 32) }']
  weak-cipher:
    sinks: [{name: '{des,rc4,blowfish}.NewCipher des.NewTripleDESCipher', arg: []}]
    flags: ['func f(k []byte) { des.NewCipher(k) }']
    passes: ['func f(k []byte) { aes.NewCipher(k) }']
  weak-padding:
    sinks: [{name: rsa.EncryptPKCS1v15}]
    flags: ['func f() { rsa.EncryptPKCS1v15(rand.Reader, k, m) }']
    passes: ['func f() { rsa.EncryptOAEP(h, rand.Reader, k, m, nil) }']
  small-key:
    sinks: [{name: rsa.GenerateKey, arg: 1, below: 2048}, {name: dsa.GenerateParameters, arg: 2, made_by: L1024}]
    flags: ['func f() { rsa.GenerateKey(rand.Reader, 1024) }', 'func f() { dsa.GenerateParameters(p, rand.Reader, dsa.L1024N160) }']
    passes: ['func f() { rsa.GenerateKey(rand.Reader, 3072) }']
  fixed-iv:
    sinks:
      - {name: &modes 'cipher.{NewCBCEncrypter,NewCFBEncrypter,NewCTR,NewOFB} .Seal', arg: 1, constant: true, unless_function: 'rand\.Read'}
      - {name: *modes, arg: 1, made_by: '^make$', unless_function: 'rand\.Read|ReadFull|copy\(|Put'}
    flags: ['func f() { iv := make([]byte, 16); cipher.NewCBCEncrypter(b, iv) }', 'func f() { cipher.NewCTR(b, []byte("0123456789abcdef")) }']
    passes: ['func f() { iv := make([]byte, 16); io.ReadFull(rand.Reader, iv); cipher.NewCBCEncrypter(b, iv) }']
  weak-random:
    fix: Use crypto/rand.
    sinks: [{like: '^(u?int\d*_?n?|read|perm|float\d+)$', receiver: '^math\.rand', arg: [], purpose: '%{must_be_random}'}]
    flags: ["import \"math/rand\"\nfunc newToken() int { return rand.Intn(999999) }"]
    passes: ["import \"crypto/rand\"\nfunc newToken(b []byte) { rand.Read(b) }"]
  unverified-certificate:
    sinks: [{event: set, name: 'InsecureSkipVerify .InsecureSkipVerify', text: '^true$'}, {name: ssh.InsecureIgnoreHostKey, arg: []}]
    flags: ['func f() { c := &tls.Config{InsecureSkipVerify: true} }']
    passes: ['func f() { c := &tls.Config{RootCAs: pool} }']
  weak-protocol:
    sinks: [{event: set, name: 'MinVersion .MinVersion', made_by: 'Version(SSL30|TLS1[01])$'}]
    flags: ['func f() { c := &tls.Config{MinVersion: tls.VersionTLS10} }']
    passes: ['func f() { c := &tls.Config{MinVersion: tls.VersionTLS12} }']
  unverified-signature:
    sinks: [{name: .ParseUnverified}, {event: return, made_by: UnsafeAllowNoneSignatureType}]
    flags: ['func f(t string) { new(jwt.Parser).ParseUnverified(t, jwt.MapClaims{}) }']
    passes: ['func f(t string) { jwt.Parse(t, keyFunc) }']
  hardcoded-secret:
    sinks: [{name: '.SignedString aes.NewCipher', constant: true}, {name: hmac.New, arg: 1, constant: true}]
    flags: ['func f() { t.SignedString([]byte("secret")) }']
    passes: ['func f() { t.SignedString([]byte(os.Getenv("KEY"))) }']
  exposed-trace:
    sinks: [{name: 'http.Error ResponseWriter.Write', arg: any}]
    flags: ['func f(w http.ResponseWriter) { http.Error(w, string(debug.Stack()), 500) }']
    passes: ['func f(w http.ResponseWriter) { http.Error(w, "Error", 500) }']
  insecure-cookie:
    sinks: [{name: http.Cookie, arg: [Secure, HttpOnly], text: '^false$'}]
    flags: ['func f() { c := http.Cookie{Name: "sid", Secure: false} }']
    passes: ['func f() { c := http.Cookie{Name: "sid", Secure: true} }']
  unsafe-temp-file:
    fix: Use os.CreateTemp.
    sinks: [{name: 'os.{Create,WriteFile} ioutil.WriteFile', text: '^(/var)?/tmp/', unless_function: 'rand\.|uuid'}]
    flags: ['func f() { os.Create("/tmp/out.txt") }']
    passes: ['func f() { os.CreateTemp("", "out") }']
  loose-permissions:
    sinks:
      - {name: .Chmod, arg: -1, bits: 2}
      - {name: 'os.{WriteFile,OpenFile,Mkdir,MkdirAll} ioutil.WriteFile', arg: -1, bits: 2, severity: low}
      - {name: 'os.{WriteFile,OpenFile,Chmod} ioutil.WriteFile', arg: -1, bits: 4, purpose: 'secret|key|credential|password|token|private'}
    flags: ['func f(p string) { os.Chmod(p, 0777) }']
    passes: ['func f(p string) { os.WriteFile(p, b, 0o600) }']
