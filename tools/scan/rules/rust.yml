handlers: '¦.*:\s*(\w+::)?(Query|Form|Json|Path)<'

sources:
  - {name: '{HttpRequest,Request,req}.{query_string,match_info,headers,uri}', origin: request}
  - {name: 'env.args', origin: input}
  - {name: .read_line, origin: input, into: 0}
  - {name: '.{by_index,entries}', origin: archive}

flows:
  - {name: 'format!', does: braces}
  - {name: 'write!', does: braces, start: 1, into: 0, append: true}
  - {name: 'String.from Path.new PathBuf.from Some Ok Url.parse Regex.new Nonce.from_slice GenericArray.from_slice', does: copy, start: 0}
  - {name: fs.canonicalize, does: copy, start: 0, clears: resolved}
  - {name: .canonicalize, does: copy, clears: resolved}
  - {name: '.{unwrap,expect,to_owned,as_str,as_bytes,as_ref,into,map_err,ok_or,unwrap_or,unwrap_or_default,chars,iter}', does: copy}
  - {name: .join, does: path}
  - {name: .push_str, does: concat, start: 0, into: receiver, append: true}
  - {name: .replace, does: replace}
  - {name: '.{all,any}', does: map}
  - {name: 'panic! bail! process.exit', does: exit}
  - {name: 'assert! ensure!', does: assert}

sanitizers:
  - {name: '.parse', receiver: '^(?!.*Url)', clears: text}
  - {name: '.{file_name,enclosed_name,mangled_name}', clears: path}
  - {name: 'html_escape.{encode_text,encode_safe}', clears: html}
  - {name: urlencoding.encode, clears: url html line path}
  - {name: .min, clears: bounds}

guards:
  - {name: '.is_match matches!', proves: text}
  - {name: '.{contains,contains_key}', needle: 0}
  - {name: '.{starts_with,strip_prefix}', proves: path, needs: resolved}

rules:
  sql-injection:
    flags: ["fn f(n: &str) { let q = format!(\"SELECT * FROM t WHERE n = '{n}'\"); conn.execute(&q, []); }"]
    passes: ['fn f(n: &str) { conn.execute("SELECT * FROM t WHERE n = ?1", [n]); }', 'fn f(n: u32) { conn.execute(&format!("DELETE FROM t WHERE n = {}", n), []); }']
  command-injection:
    fix: Give Command a fixed program and separate arguments, not sh -c.
    sinks:
      - {name: '.{arg,args}', code: '"(-c|/c)"\s*(\)\s*\.arg\(|,)[^.]*(\.\w+\(\))?[^.]*$', function: 'new\("[\w/]*(sh|cmd|powershell)(\.exe)?"'}
      - {name: Command.new, taint: [{from: request, severity: high}]}
    flags: ['fn f(d: &str) { Command::new("sh").arg("-c").arg(format!("ls {}", d)).output(); }']
    passes: ['fn f(d: &str) { Command::new("ls").arg("--").arg(d).output(); }']
  template-injection:
    sinks: [{name: 'Tera.one_off .{render_str,render_template}'}]
    flags: ['fn f(n: &str) { Tera::one_off(&format!("Hi {}", n), &c, true); }']
    passes: ['fn f(n: &str) { Tera::one_off("Hi {{ n }}", &c, true); }']
  xss:
    sinks: [{name: 'Html .{body,Html}', text: '%{html}'}]
    flags: ['fn f(Query(q): Query<P>) -> Html<String> { Html(format!("<b>{}</b>", q.name)) }']
    passes: ['fn f(Query(q): Query<P>) -> Html<String> { Html(format!("<b>{}</b>", html_escape::encode_text(&q.name))) }']
  log-injection:
    sinks: [{name: '{,.}{info,warn,error,debug}!', arg: any, unless_code: ':\?\}'}]
    flags: ['fn f(Query(q): Query<P>) { info!("user {}", q.name); }']
    passes: ['fn f(Query(q): Query<P>) { info!("user {:?}", q.name); }']
  path-traversal:
    sinks: [{name: '{File,NamedFile}.{open,create} fs.{read,read_to_string,write,remove_file,remove_dir_all}'}]
    flags: ['fn f(n: &str) { fs::read(Path::new("/srv").join(n)); }']
    passes: ['fn f(n: &str) { let p = Path::new("/srv").join(n).canonicalize()?; if !p.starts_with("/srv") { return; } fs::read(p); }']
  request-forgery:
    sinks: [{name: '{reqwest,blocking,ureq,Client.new,client}.{get,post}'}]
    flags: ['fn f(Query(q): Query<P>) { reqwest::get(&q.url); }']
    passes: ['fn f(url: &str) { reqwest::get(url); }']
  open-redirect:
    sinks: [{name: 'Redirect.{to,temporary,permanent}'}]
    flags: ['fn f(Query(q): Query<P>) { Redirect::to(&q.next); }']
    passes: ['fn f() { Redirect::to("/home"); }']
  weak-hash:
    sinks: [{name: 'md5.compute {Md5,Sha1}.{new,digest} MessageDigest.{md5,sha1}', arg: []}]
    flags: ['fn f(b: &[u8]) { md5::compute(b); }']
    passes: ['fn f(b: &[u8]) { Sha256::digest(b); }']
  weak-password-hash:
    sinks: [{name: '{Sha256,Sha512}.{digest,new.update}', code: 'passw|pwd'}]
    flags: ['fn f(password: &str) { Sha256::digest(password); }']
    passes: ['fn f(password: &str) { bcrypt::hash(password, 12); }']
  weak-cipher:
    sinks: [{name: '{Des,TdesEde3,Rc4,Blowfish}.{new,new_from_slice} Cipher.{des_cbc,des_ecb,des_ede3,rc4,aes_128_ecb,aes_256_ecb}', arg: []}]
    flags: ['fn f() { Cipher::aes_128_ecb(); }']
    passes: ['fn f() { Cipher::aes_256_gcm(); }']
  small-key:
    sinks: [{name: '{Rsa,Dsa}.generate RsaPrivateKey.new', arg: -1, below: 2048}]
    flags: ['fn f() { let bits = 1024; RsaPrivateKey::new(&mut rng, bits); }']
    passes: ['fn f() { Rsa::generate(3072); }']
  fixed-iv:
    sinks: [{name: Nonce.from_slice, constant: true, unless_function: 'fill|getrandom|copy_from'}]
    flags: ['fn f() { Nonce::from_slice(b"twelve bytes"); }']
    passes: ['fn f(n: &[u8]) { Nonce::from_slice(n); }']
  weak-random:
    fix: Use OsRng.
    sinks: [{name: '.seed_from_u64 SmallRng.from_entropy fastrand.{u8,u32,u64,usize,alphanumeric}', arg: [], purpose: '%{must_be_random}'}]
    flags: ['fn new_token() -> u64 { fastrand::u64(..) }']
    passes: ['fn new_token() -> u64 { OsRng.next_u64() }']
  unverified-certificate:
    sinks: [{name: '.danger_accept_invalid_{certs,hostnames}', text: '^true$'}, {name: .set_verify, made_by: 'NONE$', unless_function: '%{tls_server}'}]
    flags: ['fn f() { Client::builder().danger_accept_invalid_certs(true); }']
    passes: ['fn f() { Client::builder().add_root_certificate(c); }']
  unverified-signature:
    sinks: [{name: '.insecure_disable_signature_validation {,.}dangerous_insecure_decode', arg: []}]
    flags: ['fn f() { v.insecure_disable_signature_validation(); }']
    passes: ['fn f() { decode::<C>(t, &key, &Validation::default()); }']
  hardcoded-secret:
    sinks: [{name: '{EncodingKey,DecodingKey}.from_secret', constant: true}]
    flags: ['fn f() { EncodingKey::from_secret(b"secret"); }', 'const API_KEY: &str = "k9vQ2harbour77";']
    passes: ['fn f() { let api_key = env::var("API_KEY"); }']
  unsafe-temp-file:
    fix: Use the tempfile crate.
    sinks: [{name: 'File.create fs.write', text: '^(/var)?/tmp/'}]
    flags: ['fn f() { File::create("/tmp/out.txt"); }']
    passes: ['fn f() { tempfile::tempfile(); }']
  loose-permissions:
    sinks: [{name: '.{from_mode,set_mode}', bits: 2}]
    flags: ['fn f() { Permissions::from_mode(0o777); }']
    passes: ['fn f() { Permissions::from_mode(0o600); }']
  unchecked-memory:
    sinks: [{name: '.{get_unchecked,get_unchecked_mut,set_len}', unless_function: &declared '\A[^{]*unsafe fn'}, {name: '.{copy_nonoverlapping,from_raw_parts,from_raw_parts_mut}', arg: -1, unless_function: *declared}]
    flags: ['fn f(v: &[u8], i: usize) -> u8 { unsafe { *v.get_unchecked(i) } }']
    passes: ['fn f(v: &[u8], i: usize) -> u8 { assert!(i < v.len()); unsafe { *v.get_unchecked(i) } }']
