# C++ extends this file.

sources:
  - {name: 'fgets gets fread getline', origin: input, into: 0}
  - {name: read, origin: input, into: 1}
  - {name: 'recv recvfrom SSL_read', origin: request, into: 1}
  - {name: 'scanf fscanf', origin: input, into: any}
  - {name: 'getenv readline', origin: input}
  - {name: 'archive_entry_pathname zip_get_name', origin: archive}

flows:
  - {name: 'strcpy wcscpy stpcpy', does: copy, start: 1, into: 0}
  - {name: 'strncpy strlcpy memcpy memmove', does: copy, start: 1, into: 0}
  - {name: 'strcat strncat strlcat', does: copy, start: 1, into: 0, append: true}
  - {name: 'sprintf asprintf', does: printf, start: 1, into: 0}
  - {name: 'snprintf sprintf_s', does: printf, start: 2, into: 0}
  - {name: sqlite3_mprintf, does: printf}
  - {name: memset, does: copy, start: 1, into: 0}
  - {name: realpath, does: copy, start: 0, into: 1, clears: resolved}
  - {name: 'strdup strndup strtok strchr strrchr ntohl ntohs', does: copy, start: 0}
  - {name: 'malloc calloc alloca', does: allocate}
  - {name: realloc, does: allocate, start: 1}
  - {name: 'free delete', does: free}
  - {name: 'exit _exit abort err errx', does: exit}
  - {name: assert, does: assert}

sanitizers:
  - {name: 'atoi atol atoll atof strtol strtoul strtoll strtod', clears: text}
  - {name: basename, clears: path}
  - {name: 'sqlite3_mprintf sqlite3_snprintf', text: '(?-i:%[qQw])', clears: sql}
  - {name: 'min MIN fmin strnlen', clears: bounds}

guards:
  - {name: 'strstr strchr strpbrk strcspn memchr', needle: 1}
  - {name: 'strspn regexec inet_pton inet_aton fnmatch', proves: text}
  - {name: 'strcmp strcasecmp', proves: text bounds, text: '^(?!.*¦\.{0,2}$)'}
  - {name: strncmp, proves: path, needs: resolved}

rules:
  sql-injection:
    sinks: [{name: 'sqlite3_{exec,prepare,prepare_v2,get_table} mysql_{query,real_query} PQexec', arg: 1}]
    flags: ["void f(sqlite3 *db, const char *n) { char q[99]; snprintf(q, sizeof q, \"SELECT * FROM t WHERE n = '%s'\", n); sqlite3_exec(db, q, 0, 0, 0); }"]
    passes:
      - 'void f(sqlite3 *db, int n) { char q[99]; snprintf(q, sizeof q, "SELECT * FROM t WHERE n = %d", n); sqlite3_exec(db, q, 0, 0, 0); }'
      - 'void f(sqlite3 *db, char *n) { char *q = sqlite3_mprintf("SELECT * FROM t WHERE n = %Q", n); sqlite3_exec(db, q, 0, 0, 0); }'
  command-injection:
    fix: Use execv or posix_spawn with a fixed program and an array of arguments.
    sinks:
      - {name: 'system popen _popen _wsystem'}
      - {name: 'execl execlp execle execv execvp', arg: all, taint: [{from: request input parameter, after: '%{shell}', severity: high}]}
    flags:
      - 'void f(const char *d) { char c[99] = "ls "; strncat(c, d, 90); system(c); }'
      - 'void f(char *c) { execl("/bin/sh", "sh", "-c", c, NULL); }'
    passes:
      - 'void f(char *d) { execl("/bin/ls", "ls", "--", d, NULL); }'
      - 'void f(char *d) { char c[99]; for (int i = 0; d[i]; i++) if (!isalnum(d[i])) return; snprintf(c, 99, "ls %s", d); system(c); }'
  unsafe-reflection:
    sinks: [{name: 'dlopen LoadLibrary LoadLibraryA'}]
    flags: ['int main(int c, char **v) { dlopen(v[1], 1); }']
    passes: ['int main() { dlopen("libm.so", 1); }']
  xss:
    sinks: [{name: 'printf', arg: 1, code: '%{html}[^%]*%s', taint: [{from: request input parameter, severity: medium}]}]
    flags: ['int main() { printf("<p>%s</p>", getenv("QUERY_STRING")); }']
    passes: ['int main() { printf("<p>%s</p>", html_escape(getenv("QUERY_STRING"))); }']
  log-injection:
    sinks:
      - {name: syslog, arg: any, taint: [{from: request input, severity: medium}]}
      - {name: 'fprintf snprintf sprintf syslog', arg: -1, code: '%s', purpose: '(^|_)log($|_)', unless_code: '/%s', taint: [{from: parameter, severity: low}]}
    flags: ['void f(int s) { char b[9]; recv(s, b, 8, 0); syslog(1, "got %s", b); }']
    passes: ['void f(int s) { char b[9]; recv(s, b, 8, 0); syslog(1, "got %d", atoi(b)); }']
  regex-injection:
    sinks: [{name: regcomp, arg: 1}]
    flags: ['int main(int c, char **v) { regcomp(&r, v[1], 0); }']
    passes: ['int main() { regcomp(&r, "^a+$", 0); }']
  path-traversal:
    sinks:
      - {name: 'fopen open creat remove unlink opendir'}
      - {name: 'archive_entry_set_pathname', arg: 1, unless_file: SECURE_NODOTDOT}
    flags: ['void f(char *n) { char p[99]; snprintf(p, 99, "/srv/%s", n); fopen(p, "r"); }']
    passes:
      - 'void f(char *n) { char p[99]; if (strstr(n, "..")) return; snprintf(p, 99, "/srv/%s", n); fopen(p, "r"); }'
      - 'void f(char *n) { char p[99], r[4096]; snprintf(p, 99, "/srv/%s", n); if (!realpath(p, r) || strncmp(r, "/srv/", 5) != 0) return; fopen(r, "r"); }'
  archive-traversal:
    fix: Set ARCHIVE_EXTRACT_SECURE_NODOTDOT and ARCHIVE_EXTRACT_SECURE_SYMLINKS.
    sinks: [{name: 'archive_read_extract archive_write_disk_set_options', unless_file: 'SECURE_NODOTDOT|realpath|canonical|"\.\./?"'}]
    flags: ['void f() { archive_read_extract(a, e, ARCHIVE_EXTRACT_TIME); }']
    passes: ['void f() { archive_read_extract(a, e, ARCHIVE_EXTRACT_SECURE_NODOTDOT); }']
  request-forgery:
    sinks: [{name: curl_easy_setopt, arg: 2, code: CURLOPT_URL}]
    flags: ['void f(char *h) { char u[99]; snprintf(u, 99, "http://%s/x", h); curl_easy_setopt(c, CURLOPT_URL, u); }']
    passes: ['void f() { curl_easy_setopt(c, CURLOPT_URL, "https://example.com"); }']
  xml-entities:
    sinks: [{like: '^xml_(ctxt_)?(read|use)', code: 'XML_PARSE_(NOENT|DTDLOAD)'}, {name: xmlSubstituteEntitiesDefault, text: '^1$'}]
    flags: ['void f() { xmlReadFile(p, NULL, XML_PARSE_NOENT); }']
    passes: ['void f() { xmlReadFile(p, NULL, XML_PARSE_NONET); }']
  weak-hash:
    sinks: [{name: '{MD4,MD5,SHA1}{,_Init} EVP_{md4,md5,sha1}', arg: []}, {name: EVP_get_digestbyname, text: '%{weak_hash}'}]
    flags: ['void f() { EVP_DigestInit(c, EVP_md5()); }']
    passes: ['void f() { EVP_DigestInit(c, EVP_sha256()); }']
  weak-password-hash:
    sinks:
      - {name: '{MD5,SHA1,SHA256,SHA512}{,_Update} EVP_DigestUpdate', code: 'passw|pwd'}
      - {name: 'PKCS5_PBKDF2_HMAC{,_SHA1}', arg: 4, below: 10000}
    flags: ['void f(char *password) { SHA256(password, strlen(password), out); }']
    passes: ['void f(char *p) { PKCS5_PBKDF2_HMAC(p, -1, salt, 16, 600000, EVP_sha256(), 32, out); }']
  fixed-salt:
    sinks: [{name: 'PKCS5_PBKDF2_HMAC{,_SHA1}', arg: 2, constant: true, unless_function: &filled 'RAND_bytes|getrandom|urandom|arc4random'}]
    flags: ['void f(char *p) { PKCS5_PBKDF2_HMAC(p, -1, "salt", 4, 600000, md, 32, out); }']
    passes: ['void f(char *p) { char s[16] = {0}; RAND_bytes(s, 16); PKCS5_PBKDF2_HMAC(p, -1, s, 16, 600000, md, 32, out); }']
  weak-cipher:
    sinks: [{like: '^evp_(des|rc2|rc4|bf)(_|$)|^evp_\w+_ecb$|^(des|bf|aes)_(ecb3?|n?cbc(?<!aes_cbc)|ede3_cbc)_encrypt$|^rc4$', arg: []}]
    flags: ['void f() { EVP_EncryptInit(c, EVP_aes_128_ecb(), k, 0); }', 'void f() { DES_ecb_encrypt(a, b, &s, 1); }']
    passes: ['void f() { EVP_EncryptInit(c, EVP_aes_256_gcm(), k, iv); AES_cbc_encrypt(a, b, n, k, iv, 1); }']
  weak-padding:
    sinks: [{name: RSA_public_encrypt, code: 'RSA_(PKCS1|NO)_PADDING'}]
    flags: ['void f() { RSA_public_encrypt(n, a, b, k, RSA_PKCS1_PADDING); }']
    passes: ['void f() { RSA_public_encrypt(n, a, b, k, RSA_PKCS1_OAEP_PADDING); }']
  small-key:
    sinks:
      - {name: 'RSA_generate_key EVP_RSA_gen DSA_generate_parameters', below: 2048}
      - {name: 'RSA_generate_key_ex {DSA,DH}_generate_parameters_ex EVP_PKEY_CTX_set_{rsa_keygen_bits,dsa_paramgen_bits,dh_paramgen_prime_len} .GenerateRandomWithKeySize', arg: 1, below: 2048}
    flags: ["#define BITS 1024\nvoid f() { RSA_generate_key_ex(r, BITS, e, 0); }"]
    passes: ['void f() { RSA_generate_key_ex(r, 3072, e, 0); }']
  fixed-iv:
    sinks:
      - {name: 'EVP_EncryptInit{,_ex}', arg: -1, constant: true, unless_text: '^(null|nullptr|0)$', unless_function: *filled}
      - {name: 'EVP_EncryptInit{,_ex}', arg: -1, constant: true, made_by: '\[\]|data$', unless_function: *filled}
      - {name: AES_cbc_encrypt, arg: 4, constant: true, unless_function: *filled}
    flags: ['void f() { unsigned char iv[16] = {0}; EVP_EncryptInit_ex(c, t, NULL, k, iv); }']
    passes: ['void f() { unsigned char iv[16] = {0}; RAND_bytes(iv, 16); EVP_EncryptInit_ex(c, t, NULL, k, iv); }']
  weak-random:
    fix: Use getrandom or RAND_bytes.
    sinks: [{name: 'rand random rand_r drand48 lrand48 mt19937 mt19937_64 default_random_engine', arg: [], purpose: '%{must_be_random}'}]
    flags: ['void make_token(char *t) { t[0] = rand() % 26; }']
    passes: ['int roll() { return rand() % 6; }']
  unverified-certificate:
    sinks:
      - {name: curl_easy_setopt, code: 'SSL_VERIFY(PEER|HOST)\s*,\s*(0|false)'}
      - {name: 'SSL_CTX_set_verify SSL_set_verify .set_verify_mode', code: 'verify_none', unless_function: '%{tls_server}'}
    flags: ['void f() { curl_easy_setopt(c, CURLOPT_SSL_VERIFYPEER, 0L); }']
    passes: ['void f() { SSL_CTX_set_verify(c, SSL_VERIFY_PEER, 0); }', 'void f() { c = SSL_CTX_new(TLS_server_method()); SSL_CTX_set_verify(c, SSL_VERIFY_NONE, 0); }']
  weak-protocol:
    sinks: [{name: '{SSLv2,SSLv3,TLSv1,TLSv1_1}_{,client_,server_}method', arg: []}]
    flags: ['void f() { SSL_CTX_new(SSLv3_method()); }']
    passes: ['void f() { SSL_CTX_new(TLS_method()); }']
  unverified-signature:
    sinks: [{name: jwt_decode, arg: 2, text: '^(null|nullptr|0)$'}, {name: jwt.decode, arg: [], severity: medium, unless_file: 'verify'}]
    flags: ['void f(char *t) { jwt_decode(&j, t, NULL, 0); }']
    passes: ['void f(char *t) { jwt_decode(&j, t, key, 32); }']
  hardcoded-secret:
    sinks: [{name: 'strcmp strncmp', arg: [0, 1], constant: true, code: '[(,]\s*\w*passw(or)?d\s*[,)]', unless_text: '%{placeholder}'}]
    flags: ['int f(char *password) { return strcmp(password, "letmein42") == 0; }']
    passes: ['int f(char *password) { return strcmp(password, "") == 0; }']
  unsafe-temp-file:
    fix: Use mkstemp or tmpfile.
    sinks:
      - {name: 'tmpnam tempnam mktemp', arg: []}
      - {name: 'fopen open ofstream', text: '^(/var)?/tmp/', code: '"[wa]b?\+?"|O_CREAT|^[^"]*$|ofstream', unless_code: 'O_EXCL|"r|O_RDONLY', unless_function: 'mk[sd]temp'}
    flags: ['void f() { fopen("/tmp/out.txt", "w"); }', 'void f(char *b) { tmpnam(b); }']
    passes: ['void f() { char t[] = "/tmp/aXXXXXX"; mkstemp(t); }']
  loose-permissions:
    sinks:
      - {name: 'chmod fchmod', arg: 1, bits: 2}
      - {name: 'chmod fchmod open creat', code: 'S_IWOTH|S_IRWXO', unless_code: '~'}
      - {name: 'open creat mkdir', arg: -1, bits: 2, below: 512, severity: low, code: ',\s*0\d{3}\s*\)'}
      - {name: 'chmod fchmod open', arg: -1, bits: 4, code: ',\s*0\d{3}\s*\)', purpose: 'secret|key|credential|password|token|private'}
      - {name: umask, text: '^0$'}
    flags: ['void f(char *p) { chmod(p, 0777); }']
    passes: ['void f(char *p) { chmod(p, 0600); }']
  unbounded-copy:
    sinks:
      - {name: &copy 'strcpy strcat stpcpy wcscpy wcscat lstrcpy lstrcat', arg: 1, buffer: string}
      - {name: *copy, arg: 1, buffer: unsized, severity: high, taint: [{from: request input parameter, severity: high}], made_by: '^(?!.*\[\]$)|^(const)?char\[\]$', unless_function: 'strn?len|size\(|length\(|fgets|getline|read|recv|%\d'}
      - {name: 'sprintf vsprintf', arg: [2, 3, 4, 5], code: '%s', buffer: string, taint: [{from: request input parameter, severity: medium}]}
      - {event: copy, like: '^(char\[\]|malloc)$', taint: [{from: request input parameter, severity: medium}], unless_function: 'size|max|cap|limit|[^<>-][<>]=?\s*(\d{2}|n\b)|(?-i:_LEN)|(dest|dst|out|buf)\w*len'}
      - {name: 'memcpy memmove strncpy strncat', arg: 2, buffer: unsized, taint: [{from: request input parameter, severity: medium}]}
    flags:
      - 'void f(const char *s) { char b[8]; strcpy(b, s); }'
      - 'void f() { char b[4]; strcpy(b, "too long"); }'
      - 'void f(char *to, const char *s) { while (*s) *to++ = *s++; }'
      - 'void f(char *s) { char b[8]; sprintf(b, "a %s", s); }'
      - 'void f(char *s) { char b[8]; memcpy(b, s, strlen(s)); }'
    passes:
      - 'void f(const char *s) { char b[8]; if (strlen(s) >= sizeof b) return; strcpy(b, s); }'
      - 'char *f(const char *s) { char *b = malloc(strlen(s) + 1); strcpy(b, s); return b; }'
      - 'void f(char *to, const char *s, int n) { while (*s && --n) *to++ = *s++; }'
      - 'void f(char *s) { for (int i = 0; s[i]; i++) s[i] = s[i] | 32; }'
      - 'void f() { char b[8]; strcpy(b, "short"); }'
      - 'void f(char *s, size_t n) { char b[8]; if (n > 8) n = 8; memcpy(b, s, n); }'
  unbounded-read:
    sinks: [{name: 'gets getwd', arg: []}, {name: scanf, text: &no_width '%l?[s\[]'}, {name: fscanf, arg: 1, text: *no_width}, {name: sscanf, arg: 1, text: *no_width, severity: medium}]
    flags: ['void f() { char b[8]; gets(b); }', 'void f() { char b[8]; scanf("%s", b); }']
    passes: ['void f() { char b[8]; scanf("%7s", b); }']
  out-of-bounds:
    sinks:
      - {event: store, buffer: index}
      - {event: load, buffer: index, unless_function: '&\s*\w+\['}
      - {event: store, buffer: unsized, taint: &unchecked [{from: request input parameter, severity: medium}], unless_code: &by_character '^\w+\[[^\]]*(\[|\*|char|'')'}
      - {event: load, buffer: unsized, taint: *unchecked, unless_code: *by_character}
      # An array of unknown size, whose length the function was given and did not use.
      - {event: load, code: '^\w+\[(index|idx|pos|position|offset)\]', function: '\A[^{]*\b\w*(size|len|length|count)\b', taint: [{from: parameter, severity: low}]}
      - {name: 'memcpy memmove memset strncpy', arg: 2, buffer: count}
      - {name: 'fgets snprintf', arg: 1, buffer: count}
    flags:
      - 'void f() { int a[4]; a[4] = 1; }'
      - 'void f() { int a[4]; for (int i = 0; i <= 4; i++) a[i] = 0; }'
      - 'int f(int i) { int a[4] = {0}; return a[i]; }'
      - 'void f() { char b[8]; fgets(b, 80, stdin); }'
    passes:
      - 'void f() { int a[4]; for (int i = 0; i < 4; i++) a[i] = 0; }'
      - 'int f(int i) { int a[4] = {0}; if (i < 0 || i >= 4) return -1; return a[i]; }'
      - 'void f() { char b[8]; fgets(b, 8, stdin); b[strlen(b) - 1] = 0; }'
      - 'void f() { int a[4]; memset(a, 0, 16); }'
  unchecked-size:
    sinks: [{name: 'malloc alloca', code: '\*\s*\w|\)\s*\*'}]
    flags: ['int main(int c, char **v) { int n = atoi(v[1]); malloc(n * sizeof(int)); }']
    passes: ['int main(int c, char **v) { int n = atoi(v[1]); if (n > 99) return 1; malloc(n * sizeof(int)); }']
  format-string:
    sinks:
      - {name: printf, unless_function: &variadic '\.\.\.\s*\w*\)'}
      - {name: 'fprintf sprintf dprintf syslog', arg: 1, unless_function: *variadic}
      - {name: snprintf, arg: 2, unless_function: *variadic}
    flags: ['int main(int c, char **v) { printf(v[1]); }']
    passes: ['int main(int c, char **v) { printf("%s", v[1]); }']
  use-after-free:
    sinks: [{event: use, name: freed, unless_function: '%p'}]
    flags: ['void f(struct n *p) { free(p); p->next = 0; }', 'void f(struct n *p) { free(p->s); puts(p->s); }']
    passes:
      - 'void f(struct n *p) { while (p) { struct n *next = p->next; free(p); p = next; } }'
      - 'int f(char *p) { if (!*p) { free(p); return 1; } puts(p); free(p); return 0; }'
  null-dereference:
    sinks: [{event: use, name: 'null'}]
    flags: ['void f() { struct n *p = NULL; p->next = 0; }']
    passes: ['void f() { struct n *p = NULL; find(&p); p->next = 0; }', 'void f() { struct n *p = NULL; if (p) p->next = 0; p = malloc(sizeof(*p)); }']
  double-free:
    sinks: [{name: 'free delete', buffer: freed}]
    flags: ['void f(char *p) { free(p); free(p); }']
    passes: ['void f(char *p) { free(p); p = NULL; free(p); }', 'int f(char *p) { if (g()) goto out; free(p); return 0; out: free(p); return 1; }']
  open-redirect:
    sinks: [{name: printf, arg: 1, code: '"Location: %s', taint: [{from: request input, severity: medium}]}]
    flags: ['int main() { printf("Location: %s\r\n\r\n", getenv("QUERY_STRING")); }']
    passes: ['int main() { printf("Location: %s\r\n\r\n", "/home"); }']
