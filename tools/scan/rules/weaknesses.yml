# What each rule means, whatever the language. The other files say where it shows in code.
# In a value's text, … stands for a part that is not known and ¦ separates the items of a list.

patterns:
  sql: '\b(select\b.{1,400}?\bfrom|insert\s+(or\s+\w+\s+)?into|update\s+\S+\s+set|delete\s+from|(drop|create|alter|truncate)\s+table|where\s+\S+\s*(=|<|>|like\b|in\b)|order\s+by)'
  # The place of a value in a query, where a placeholder could always have stood.
  sql_value: '([=<>]|\blike)\s*\\?[''"][^''"]*$|[(,]\s*\\?''[^'']*$|\b(where|and|or|set)\s+[\w.`"]+\s*([=<>]|<>|[!<>]=|like)\s*$'
  # A place where a value stands without quotes, so that escaping quotes does not confine it.
  sql_unquoted: '^[^''"]*([''"][^''"]*[''"][^''"]*)*(\b(where|and|or|set)\s+[\w.`]+\s*([=<>]|<>|[!<>]=|like|in\s*\()|\b(limit|offset|order\s+by))\s*$'
  html: '<(a|b|i|p|h[1-6]|br|div|span|html|body|title|li|ul|td|tr|th|table|img|input|form|script|strong|em|pre|option|textarea|label|button|iframe)(\s|/?>)'
  shell: '(^|[/\\¦])((ba|z|da|k)?sh|cmd|powershell|pwsh)(\.exe)?¦(.*¦)?(-\w?c|/c|-command)¦[^¦]*$'
  domain: '^(https?://)?([a-z0-9-]+\.)+(com|org|net|io|gov|edu)$'
  password: '(^|_)(pass(word|wd|phrase)?|pwd)s?\d?($|_)'
  secret: '(^|_)(pass(word|wd|phrase)?|pwd|secret|(api|access|secret|private|encryption|signing|auth|aes)_?key|(auth|access|api|bearer|refresh|bot)_?token)$'
  must_be_random: '(^|_)(token|password|passwd|secret|nonce|salt|otp|pin|csrf|iv|session(_?id)?|(api|secret|private|aes|encryption|gen|generate|random|create|new)_?key|(reset|verification|auth|security|recovery)_code)s?($|_)'
  # The place of an upload that a web server hands out, and code that looks at the upload's type.
  served: '(^|/)(static|public|www|wwwroot|htdocs|html|webapps?)/.*…$'
  checks_type: 'pathinfo|extension|extname|splitext|suffix|\bext\b|mime|finfo|imagesize|imagetype|filetype|ends_?with|allowed|preg_match|in_array'
  # What stands in for a secret in an example, or only names one.
  placeholder: '^.{0,3}$|\s|^(my|the|db|test|root|admin|user|new|old|access|api|auth|secret|client|[_-])*(pass(word|wd)?|pwd|secret|token|key)[_-]?(here)?$|your|example|placeholder|change.?(me|this)|dummy|x{4}|\*{3}|^[<\[{$%/]|\.\.\.|^(?-i:[A-Z]+(_[A-Z]+)+|[a-z]+([_.][a-z]+)+)$|^(true|false|none|null|nullptr|undefined|bearer|hidden|string|required|include)$|^-?\d{1,5}$|¦|://|^\D*[^\x00-\x7f]\D*$'
  # A function that sets up only the server's end of TLS, where the peer seldom has a certificate.
  tls_server: '\A(?!.*(ssl_connect|client_method|connect_state|tls_client|server_auth|server_hostname|SslConnector|\.(connect|request|Agent)\()).*(ssl_accept|server_method|accept_state|tls\w*_server|client_auth|server_side\s*=\s*True|create(Secure)?Server|SslAcceptor)'
  weak_hash: '^(md[245]|sha-?1?|ripemd-?(128|160)?)$'
  weak_cipher: '^(des|3des|desede|des-ede3?|tripledes|rc2|rc4|arcfour|blowfish|bf)($|[-/])'
  old_tls: '^(ssl(v[23])?|tlsv1([._]1)?)(_method)?$'
  # A repeated group in which one repetition is all that must match, as in (\w+\s?)+
  backtracking: '\((\?:)?((?:\\.|\[[^\]]*\]|[^\\\[\]()|+*?])[?*])*(?:\\.|\[[^\]]*\]|[^\\\[\]()|+*?])[+*]((?:\\.|\[[^\]]*\]|[^\\\[\]()|+*?])[?*])*\)([+*](?!\+)|\{\d+,\})'

weaknesses:
  sql-injection:
    cwe: 89
    severity: high
    problem: '{value} becomes part of an SQL statement.'
    fix: Bind values to placeholders, and take names of tables and columns from a fixed list.
    hazard: sql
    nosec: B608 B610 B611
    taint:
      - {from: request, severity: high}
      - {from: input parameter, after: '%{sql_value}', severity: high}
      - {from: input parameter, after: '\w', severity: medium}
      - {from: unknown, after: '%{sql_value}', severity: medium}
      - {from: request, despite: quotes, after: '%{sql_unquoted}', severity: high}
      - {from: input parameter, despite: quotes, after: '%{sql_unquoted}', severity: medium}
  nosql-injection:
    cwe: 943
    severity: high
    problem: '{value} can add operators or code to a database query.'
    fix: Convert it to a string or number first, and do not build $where clauses.
    hazard: nosql
    taint: [{from: request, severity: medium}]
  connection-string-injection:
    cwe: 99
    severity: medium
    problem: '{value} becomes part of a connection string, where it can add settings.'
    fix: Pass the user and password as separate arguments.
    hazard: settings
    taint:
      # Not the program's input: whoever types their own credentials gains nothing.
      - {from: request, after: '=$', severity: medium}
      - {from: parameter, after: '(user( ?id)?|uid|password|pwd)=$', severity: medium}
  command-injection:
    cwe: 78
    severity: high
    problem: '{value} becomes part of a command line.'
    fix: Run a fixed program with a list of arguments, and no shell.
    hazard: shell
    nosec: B602 B604 B605 B601 B609
    taint:
      - {from: request archive input, severity: high}
      - {from: parameter, after: '[^…\s]', severity: high}
      - {from: parameter, severity: medium}
      - {from: unknown, after: '[^…\s]', severity: medium}
      - {from: unknown, severity: low}
  code-injection:
    cwe: 95
    severity: high
    problem: '{value} is run as code.'
    fix: Parse the data, or choose the action from a fixed table.
    hazard: code
    nosec: B102 B307
    excuses:
      # An interpreter's prompt exists to run what its user types.
      - {from: input, file: '(?-i:class \w*(Interactive|Repl\b|REPL))|code\.interact|[''"]>>> ?[''"]', severity: medium}
    taint:
      - {from: request input, severity: high}
      - {from: parameter unknown, severity: medium}
  unsafe-reflection:
    cwe: 470
    severity: medium
    problem: '{value} chooses the class, module or function to load.'
    fix: Choose it from a fixed table.
    hazard: code
    taint: [{from: request, severity: high}, {from: input, severity: medium}]
  template-injection:
    cwe: 1336
    severity: high
    problem: '{value} becomes part of a template''s source.'
    fix: Keep the template constant and pass the value as a variable.
    hazard: template
    taint:
      - {from: request, severity: high}
      - {from: input parameter, after: '[^…]', severity: medium}
  xpath-injection:
    cwe: 643
    severity: high
    problem: '{value} becomes part of an XPath expression.'
    fix: Bind it to an XPath variable, or compare it in code.
    hazard: xpath
    taint:
      - {from: request, severity: high}
      - {from: input parameter, after: '[=,]\s*\\?[''"]?$', severity: medium}
  ldap-injection:
    cwe: 90
    severity: high
    problem: '{value} becomes part of an LDAP filter.'
    fix: Escape it with the library's function for filters.
    hazard: ldap
    taint:
      - {from: request, after: '=\*?$', severity: high}
      - {from: input parameter, after: '=\*?$', severity: medium}
  header-injection:
    cwe: 113
    severity: medium
    problem: '{value} goes into a header, where a line break would start another.'
    fix: Reject or encode carriage returns and line feeds.
    hazard: line
    taint: [{from: request, severity: medium}, {from: parameter, severity: low}]
  log-injection:
    cwe: 117
    severity: medium
    problem: '{value} goes into a log, where a line break would forge an entry.'
    fix: Replace or escape carriage returns and line feeds.
    hazard: line
    taint: [{from: request, severity: medium}]
  regex-injection:
    cwe: 1333
    severity: medium
    problem: '{value} is compiled as a regular expression, which can be made to run for hours.'
    fix: Escape it, or search for it as plain text.
    hazard: regex
    taint:
      - {from: request, severity: medium}
      - {from: input parameter, after: '[^…]', severity: medium}
      - {from: input parameter, severity: low}
  regex-backtracking:
    cwe: 1333
    severity: medium
    problem: This regular expression repeats a repetition, so a near miss takes exponential time.
    fix: Remove the nested quantifier, or require a separator between repetitions.
  xss:
    cwe: 79
    severity: high
    problem: '{value} becomes part of an HTML page.'
    fix: Escape it for HTML, or render it with a template that does.
    hazard: html
    nosec: B308 B701 B703 B704
    taint:
      - {from: request, after: '%{html}', severity: high}
      - {from: request, severity: medium}
      - {from: parameter input, after: '%{html}', severity: medium}
  untrusted-session:
    cwe: 501
    severity: low
    problem: '{value} is kept in the session, where other code takes it for the server''s own.'
    fix: Validate it first, and keep the names of attributes constant.
    hazard: session
    taint: [{from: request, severity: low}]
  prototype-pollution:
    cwe: 1321
    severity: medium
    problem: '{value} chooses a nested key, so __proto__ reaches every object.'
    fix: Skip the keys __proto__, constructor and prototype, or use a Map.
    hazard: prototype
    taint: [{from: request parameter, severity: medium}]
  variable-injection:
    cwe: 621
    severity: high
    problem: '{value} chooses which variables are set.'
    fix: Read the fields that you expect, one by one.
    hazard: code
    taint: [{from: request, severity: high}]
  file-inclusion:
    cwe: 98
    severity: high
    problem: '{value} chooses a file that is run as code.'
    fix: Choose the file from a fixed list.
    hazard: path
    taint: [{from: request, severity: high}, {from: parameter, after: '/$', severity: medium}]
  path-traversal:
    cwe: 22
    severity: high
    problem: '{value} becomes part of a file''s path, where .. leaves the folder.'
    fix: Resolve the path and check that it is still inside the folder, or keep only the base name.
    hazard: path
    taint:
      - {from: request archive, severity: high}
      - {from: parameter input, after: '.[/\\]$|^…$', severity: medium}
  unrestricted-upload:
    cwe: 434
    severity: medium
    problem: '{value} chooses the suffix of an uploaded file, which the server may then run.'
    fix: Check the suffix against a fixed list, or name the file yourself.
    hazard: suffix
    taint: [{from: request, severity: medium}]
  archive-traversal:
    cwe: 22
    severity: medium
    problem: An archive is extracted without a check on its entries, which can point anywhere.
    fix: Check that each entry resolves to a place inside the destination, and refuse links.
    nosec: B202
  request-forgery:
    cwe: 918
    severity: high
    problem: '{value} decides where the server sends a request.'
    fix: Check the host against a fixed list, and percent-encode what goes into the path.
    hazard: url
    nosec: B310
    taint:
      - {from: request, after: '^([a-z]+://[^/?#]*)?$', severity: high}
      - {from: request, after: '^[^?]*$', severity: low}
      - {from: parameter, after: '^[a-z]+://[^/?#:]*$', severity: medium}
      - {from: parameter, after: '^[a-z]+://[^?]*/$', severity: low}
  open-redirect:
    cwe: 601
    severity: medium
    problem: '{value} decides where the user is redirected.'
    fix: Check the parsed host against a fixed list, or allow only paths on this site.
    hazard: url
    taint:
      - {from: request, after: '^(location:\s*)?(/|[a-z]+://[^/?#]*)?$', severity: medium}
      - {from: parameter, after: '^(location:\s*)?$', severity: low}
  partial-host-check:
    cwe: 20
    severity: medium
    problem: A host is checked by a part of its name, which another domain can share.
    fix: Parse the URL and compare the whole host, or its end with a leading dot.
  unsafe-deserialization:
    cwe: 502
    severity: medium
    problem: This format can name any class to build, so reading untrusted data runs code.
    fix: Use a format that holds only data, such as JSON.
    hazard: object
    nosec: B301 B302 B506 B614
    taint:
      - {from: request, severity: high}
      - {from: input parameter unknown archive, severity: medium}
  xml-entities:
    cwe: 611
    severity: medium
    problem: This XML parser expands entities, which can read files or exhaust memory.
    fix: Forbid document type declarations, or turn external entities off.
    nosec: B313 B314 B315 B316 B317 B318 B319
  weak-hash:
    cwe: 328
    severity: medium
    problem: MD5, SHA-1 and their like have practical collisions.
    fix: Use SHA-256 or better.
    nosec: B303 B324
    excuses:
      - {purpose: '(?<![a-z])(e_?tag|cache[ds]?|gravatar|shard|bucket|colou?r|web_?socket)(?![a-z])', severity: low}
  weak-password-hash:
    cwe: 916
    severity: medium
    problem: A password is hashed so cheaply that guesses can be tried by the billion.
    fix: Use Argon2, scrypt or bcrypt, or PBKDF2 with 600,000 iterations.
    nosec: B303 B324
  fixed-salt:
    cwe: 760
    severity: medium
    problem: The salt is constant, so equal passwords have equal hashes.
    fix: Draw a random salt for each password and store it with the hash.
  weak-cipher:
    cwe: 327
    severity: high
    problem: DES, RC2, RC4, Blowfish and the ECB mode do not keep data secret.
    fix: Use AES-GCM or ChaCha20-Poly1305.
    nosec: B304 B305
    excuses:
      # These protocols and formats prescribe their cipher.
      - {file: 'ntlm|ms_?chap|\bvnc|krb5|kerberos|pkcs_?12', severity: medium}
  weak-padding:
    cwe: 780
    severity: medium
    problem: RSA encryption without OAEP padding is open to padding oracles.
    fix: Use OAEP.
  small-key:
    cwe: 326
    severity: high
    problem: The key is too small to resist attack.
    fix: Use at least 2048 bits for RSA, DSA and Diffie-Hellman, and 256 for a curve.
    nosec: B505
  fixed-iv:
    cwe: 329
    severity: medium
    problem: The IV or nonce is constant, so messages leak through each other.
    fix: Draw a random one for each message and send it along.
  weak-random:
    cwe: 338
    severity: medium
    problem: A secret is drawn from a generator whose output can be predicted.
    fix: Use the system's cryptographic generator.
    hazard: guessing
    nosec: B311
  unverified-certificate:
    cwe: 295
    severity: high
    problem: The peer's certificate or host key is not checked, so anyone in between can read along.
    fix: Leave the check on, and trust a private authority by adding its certificate.
    nosec: B323 B501 B507
    excuses:
      - condition: 'insecure|verif|unsafe|untrusted|self.?signed|trust.?all|strict|validat|(skip|ignore|allow|accept|disable|check)\w{0,12}(ssl|tls|cert|host|invalid)|(ssl|tls|cert)\w{0,12}(check|ignore|skip)'
        severity: medium
      # Its callers opt out by calling it.
      - {purpose: '^([a-z]+_){0,2}(insecure|unverified)_([a-z]+_){0,2}(ctx|context|client|transport|factory)(_|$)', severity: medium}
      # The library's check is off because the file makes its own.
      - {file: 'SSL_get_verify_result|Verify(PeerCertificate|Connection)\s*[:=]|assert_fingerprint|match_hostname', severity: medium}
  weak-protocol:
    cwe: 319
    severity: medium
    problem: This protocol or version does not protect what it carries.
    fix: Use TLS 1.2 or later, or SSH.
    nosec: B312 B321 B502 B508 B509
  unverified-signature:
    cwe: 347
    severity: high
    problem: A token is read without checking its signature, so anyone can forge one.
    fix: Verify it with the key and a fixed list of algorithms.
  hardcoded-secret:
    cwe: 798
    severity: medium
    problem: A password, key or token stands in the source.
    fix: Read it from the environment or a secret store, and replace the one that was exposed.
    nosec: B105 B106 B107
  logged-secret:
    cwe: 532
    severity: medium
    problem: A password or key is written to a log.
    fix: Leave it out.
    hazard: disclosure
    taint: [{from: request input parameter, root: '(^|_|\()(password|passwd|secret|api_?key)\)?$', severity: medium}]
  exposed-trace:
    cwe: 209
    severity: medium
    problem: '{value} is sent to the client.'
    fix: Log it, and reply with a plain message.
    hazard: disclosure
    taint: [{from: trace, severity: medium}]
  debug-mode:
    cwe: 489
    severity: medium
    problem: Debug mode shows the application's insides to visitors, and may let them run code.
    fix: Leave it off unless the environment asks for it.
    nosec: B201
  insecure-cookie:
    cwe: 614
    severity: low
    problem: A cookie's Secure or HttpOnly flag is turned off.
    fix: Turn both on for any cookie that identifies a user.
  csrf-disabled:
    cwe: 352
    severity: medium
    problem: Protection from cross-site request forgery is turned off.
    fix: Leave it on wherever a cookie authenticates the user.
  reflected-origin:
    cwe: 942
    severity: medium
    problem: '{value} is returned as the allowed origin, so any site may read the reply.'
    fix: Check the origin against a fixed list.
    hazard: url
    taint: [{from: request, severity: medium}]
  unsafe-temp-file:
    cwe: 377
    severity: medium
    problem: A temporary file has a name that another user can predict and claim first.
    fix: Create it with the function that picks the name and opens the file in one step.
    nosec: B108 B306
  loose-permissions:
    cwe: 732
    severity: medium
    problem: Other users of the machine are given more access to this file than they should have.
    fix: Grant the least that is needed, such as 0600 or 0700.
    nosec: B103
  unbounded-copy:
    cwe: 120
    severity: medium
    problem: More can be written here than the buffer is known to hold.
    fix: Check the length first, or use a call that is given the buffer's size, such as snprintf.
    hazard: bounds
  unbounded-read:
    cwe: 120
    severity: high
    problem: Input of any length is read into a buffer of fixed size.
    fix: Use fgets, a width such as %63s, or std::string.
    hazard: bounds
  out-of-bounds:
    cwe: 787
    severity: high
    problem: An index or length can reach past the end of the buffer.
    fix: Check it against both ends of the buffer first.
    hazard: bounds
  unchecked-size:
    cwe: 190
    severity: medium
    problem: '{value} is multiplied into the size of an allocation, which can wrap around.'
    fix: Check it against a limit first, or use calloc.
    hazard: bounds
    taint: [{from: request input, severity: medium}]
  format-string:
    cwe: 134
    severity: high
    problem: '{value} is used as a format, where %n and %s write and read memory.'
    fix: Use a constant format, such as "%s".
    hazard: format
    taint: [{from: request input, severity: high}, {from: parameter, severity: medium}]
  use-after-free:
    cwe: 416
    severity: high
    problem: Memory is used after it was freed.
    fix: Free it after its last use, and set the pointer to null.
  null-dereference:
    cwe: 476
    severity: medium
    problem: A variable is used while it is still null.
    fix: Give it a value first, or test it.
  double-free:
    cwe: 415
    severity: high
    problem: Memory is freed twice.
    fix: Free it once, and set the pointer to null.
  unchecked-memory:
    cwe: 119
    severity: medium
    problem: '{value} is used as an offset or length with the language''s checks turned off.'
    fix: Use the checked form, or compare it with the length first.
    hazard: bounds
    taint: [{from: request input parameter, severity: medium}]
