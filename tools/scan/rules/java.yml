handlers: '¦.*@(RequestParam|PathVariable|RequestBody|RequestHeader|CookieValue|RequestPart|ModelAttribute|MatrixVariable|QueryParam|PathParam|FormParam|HeaderParam|CookieParam|MatrixParam)|^[^¦]*@(Get|Post|Put|Patch|Delete|Request)Mapping[^¦]*¦(final )?String '

sources:
  - {name: '.{getParameter,getParameterValues,getQueryString,getRequestURI,getRequestURL,getPathInfo,getCookies,getOriginalFilename,getSubmittedFileName}', origin: request}
  - {name: '.{getParameterNames,getParameterMap,getHeader,getHeaders,getHeaderNames,getHeaderValues,getInputStream,getReader,getPart,getParts,getRequestedSessionId,getQueryParams}', receiver: '((Servlet|Web|ServerHttp)Request(Wrapper)?|^request|^req|\.getRequest)$', origin: request}
  - {name: '{Socket,accept,MultipartFile}.getInputStream MultipartFile.getBytes FileItem.{getName,getString} HttpExchange.{getRequestBody,getRequestHeaders} UriInfo.{getQueryParameters,getPathParameters} ServerRequest.{queryParam,pathVariable}', origin: request}
  # A check on a cookie's name says nothing of its value.
  - {name: '{Cookie,getCookies}.getValue', origin: request}
  # A function that is given the request and is named for one of its parts.
  - {like: '^(get|read|find)_(\w+_)?(param(eter)?|header|cookie)s?(_values?)?$', text: '^(\w*ServletRequest|request|req)¦', origin: request}
  - {name: 'Math.random {Random,ThreadLocalRandom.current,SplittableRandom}.{nextInt,nextLong,nextDouble,nextFloat,nextGaussian} RandomStringUtils.random{,Alphanumeric,Alphabetic,Numeric}', origin: random}
  - {name: Random.nextBytes, origin: random, into: 0}
  - {name: 'System.in console.readLine', origin: input}
  - {name: '.{getNextEntry,getNextTarEntry} {ZipFile,JarFile}.entries {ZipEntry,JarEntry,TarArchiveEntry}.getName', origin: archive}
  - {name: '.getStackTrace', origin: trace}

flows:
  - {name: 'String.format', does: printf, start: 0}
  - {name: .formatted, does: printf}
  - {name: MessageFormat.format, does: braces, start: 0}
  - {name: String.join, does: join, start: 0}
  - {name: 'File Paths.get Path.of FileSystems.getDefault.getPath FilenameUtils.concat', does: path, start: 0}
  - {name: .resolve, does: path}
  - {name: '.{normalize,toRealPath,getCanonicalPath,getCanonicalFile}', does: copy, clears: resolved}
  - {name: 'String StringBuilder StringBuffer String.valueOf URLDecoder.decode URI.create Pattern.compile {getDecoder,getUrlDecoder}.decode .decodeBase64 Objects.requireNonNull Optional.{of,ofNullable} Collections.list Math.{abs,floor,round} {Long,Integer}.toHexString IOUtils.toString', does: copy, start: 0}
  - {name: '.{getBytes,toCharArray,toByteArray,toPath,toFile,toAbsolutePath,substring,toArray}', does: copy}
  - {name: 'Arrays.asList {List,Set}.of ArrayList LinkedList', does: list}
  - {name: .matcher, does: concat, start: 0}
  - {name: .concat, does: concat}
  - {name: '.{append,add,addAll,addFirst,addLast,push,offer}', does: concat, start: 0, into: receiver, append: true}
  - {name: '.{put,putIfAbsent,setProperty,setAttribute}', does: store}
  - {name: '.{replace,replaceAll}', does: replace}
  - {name: '.{get,getOrDefault,getProperty,getAttribute}', does: lookup}
  - {name: System.exit, does: exit}

sanitizers:
  - {name: '{Integer,Long,Double,Boolean}.{parseInt,parseLong,parseDouble,parseBoolean,valueOf} UUID.fromString .{encodeToString,nextInt,nextLong,nextDouble}', clears: text}
  - {name: 'Encode.{forHtml,forHtmlContent,forHtmlAttribute,forJavaScript}', clears: html}
  - {name: URLEncoder.encode, clears: url html line path}
  - {name: 'FilenameUtils.getName File.getName .getFileName', clears: path}
  - {name: Pattern.quote, clears: regex}
  - {name: Math.min, clears: bounds}

guards:
  - {name: '.{matches,find}', proves: text}
  - {name: '.{equals,equalsIgnoreCase}', proves: text, when: passes}
  - {name: '.{contains,containsKey,indexOf}', needle: 0}
  - {name: .startsWith, proves: path, needs: resolved}
  - {name: .startsWith, proves: url, text: '^(/|https?://[^/]+/)'}
  - {name: .endsWith, proves: url, text: '^\.'}

rules:
  sql-injection:
    sinks: [{name: '.{executeQuery,executeUpdate,prepareStatement,prepareCall,addBatch,createQuery,createNativeQuery,createSQLQuery,executeLargeUpdate}'}, {like: '^(execute|query(_for_\w+)?|update|batch_update|sql)$', receiver: '((?<!prepared)(?<!prepare)(?<!callable)statement|jdbc_?(template|operations|client))$'}]
    flags: ['void f(JdbcTemplate t) { t.queryForList(request.getHeader("q")); }', "void f(String n) { StringBuilder q = new StringBuilder(\"SELECT * FROM t\"); q.append(\" WHERE n = '\").append(n); s.executeQuery(q.toString()); }"]
    passes: ['void f(int id) { s.executeQuery("SELECT * FROM t WHERE id = " + id); }', 'void f(String n) { c.prepareStatement("SELECT * FROM t WHERE n = ?").setString(1, n); }']
  connection-string-injection:
    sinks: [{name: DriverManager.getConnection}]
    flags: ['void f(String u) { DriverManager.getConnection("jdbc:mysql://db/app?user=" + u); }']
    passes: ['void f(String u, String p) { DriverManager.getConnection("jdbc:mysql://db/app", u, p); }']
  command-injection:
    fix: Give ProcessBuilder a fixed program and separate arguments, not sh -c.
    sinks:
      - {name: '{getRuntime,Runtime}.exec', unless_text: '¦', made_by: '^(?!.*toArray$)'}
      - name: 'ProcessBuilder ProcessBuilder.command {getRuntime,Runtime}.exec'
        arg: all
        taint:
          - {from: request input parameter, after: '%{shell}', severity: high}
          - {from: request input, after: '^$', severity: medium}
      # The environment, in which PATH or LD_PRELOAD chooses what runs.
      - {name: '{getRuntime,Runtime}.exec', arg: 1, taint: [{from: request, after: '(^|¦)$', severity: medium}]}
      - {name: CommandLine.parse}
    flags: ['void f(String c) { new java.lang.ProcessBuilder("sh", "-c", c); }', 'void f(String h) { Runtime.getRuntime().exec("ping " + h); }', 'void f(String c) { new ProcessBuilder("bash", "-c", c); }']
    passes: ['void f(String h) { new ProcessBuilder("ping", h).start(); }', 'void f(String h) { Runtime.getRuntime().exec(new String[]{"ping", h}); }']
  code-injection:
    sinks: [{name: '.eval', receiver: 'engine'}, {name: '.parseExpression GroovyShell.evaluate {MVEL,Ognl}.{eval,getValue}'}]
    flags: ['void f(ScriptEngine e, String s) { e.eval(s); }']
    passes: ['void f(ScriptEngine e) { e.eval("1 + 1"); }']
  unsafe-reflection:
    sinks: [{name: 'Class.forName .loadClass {InitialContext,Context}.lookup'}]
    flags: ['void f() { Class.forName(request.getParameter("c")); }']
    passes: ['void f() { Class.forName("org.h2.Driver"); }']
  template-injection:
    sinks: [{name: '{Velocity,VelocityEngine}.evaluate', arg: 3}, {name: Template, arg: 1}]
    flags: ['void f() { Velocity.evaluate(c, w, "t", request.getParameter("t")); }']
    passes: ['void f() { Velocity.evaluate(c, w, "t", "Hi $name"); }']
  xpath-injection:
    sinks: [{name: '{XPath,newXPath}.{compile,evaluate} .{selectNodes,selectSingleNode}'}]
    flags: ['void f(XPath x) { x.evaluate(request.getParameter("q"), doc); }']
    passes: ['void f(XPath x) { x.evaluate("/a/b", parse(request.getInputStream())); }']
  ldap-injection:
    sinks: [{name: '{DirContext,InitialDirContext,LdapContext,InitialLdapContext,LdapTemplate}.search', arg: 1, taint: [{from: request, severity: high}]}]
    flags: ['void f(String u) { ctx.search(base, "(uid=" + u + ")", controls); }']
    passes: ['void f(String u) { ctx.search(base, "(uid={0})", new Object[]{u}, controls); }']
  regex-injection:
    sinks: [{name: Pattern.compile}]
    flags: ['void f(String w) { Pattern.compile("^" + w); }']
    passes: ['void f(String w) { Pattern.compile("^" + Pattern.quote(w)); }']
  regex-backtracking:
    sinks: [{name: 'Pattern.compile .{matches,replaceAll}', text: '%{backtracking}'}]
    flags: ['void f(String s) { s.matches("(\\d+)*x"); }']
    passes: ['void f(String s) { s.matches("\\d*x"); }']
  xss:
    sinks: [{name: '.{print,println,printf,format,write,append}', receiver: 'getWriter|getOutputStream|JspWriter', arg: any, file: 'Servlet|response', unless_function: 'text/plain|application/json'}]
    flags: ['void f() { PrintWriter o = response.getWriter(); o.println("<b>" + request.getParameter("n")); }']
    passes: ['void f() { response.getWriter().println("<b>" + Encode.forHtml(request.getParameter("n"))); }']
  untrusted-session:
    sinks:
      - {name: &session '{HttpSession,getSession}.{setAttribute,putValue}', taint: [{from: request, severity: medium}]}
      - {name: *session, arg: 1}
    flags: ['void f() { request.getSession().setAttribute("role", request.getParameter("role")); }']
    passes: ['void f() { request.getSession().setAttribute("user", users.find(request.getParameter("id"))); }']
  header-injection:
    sinks: [{name: '.{setHeader,addHeader} Cookie', arg: 1, taint: [{from: request, severity: medium}]}]
    flags: ['void f() { response.setHeader("X-N", request.getParameter("n")); }']
    passes: ['void f() { response.setHeader("X-N", request.getParameter("n").replaceAll("[\\r\\n]", "")); }']
  path-traversal:
    sinks:
      - {name: 'File{InputStream,OutputStream,Reader,Writer} RandomAccessFile ZipFile FileSystemResource FileChannel.open .transferTo Files.{readAllBytes,readAllLines,readString,lines,write,writeString,delete,deleteIfExists,createFile,createDirectory,createDirectories,list,walk,newByteChannel,newDirectoryStream,newInputStream,newOutputStream,newBufferedReader,newBufferedWriter} FileUtils.{readFileToString,readFileToByteArray,readLines,writeStringToFile,writeByteArrayToFile,openInputStream,openOutputStream,forceDelete,deleteDirectory,deleteQuietly}', made_by: '^(?!.*(Stream|Writer|Reader)$)'}
      - {name: 'Files.{copy,move} FileUtils.{copyFile,moveFile}', arg: [0, 1], made_by: '^(?!.*(Stream|Body)$)'}
      - {name: 'File.{delete,createNewFile,mkdir,mkdirs,list,listFiles,renameTo}', arg: receiver}
      - {name: '.{getRequestDispatcher,getResourceAsStream}', taint: [{from: request, severity: medium}]}
      # A file that is only probed, or is handed to code that the rules do not know.
      - {name: 'File Paths.get Path.of', arg: any, taint: [{from: request, severity: medium}], unless_function: 'canonical|normalize|toRealPath|getName\(|getFileName|"\.\."', last_resort: true}
    flags: ['void f() { show(new java.io.File(root, request.getHeader("f"))); }', 'void f(String n) { new FileInputStream(new File("/srv", n)); }', 'void f() { ZipEntry e = z.getNextEntry(); new FileOutputStream(new File(out, e.getName())); }']
    passes: ['void f(String n) { Path p = base.resolve(n).normalize(); if (!p.startsWith(base)) throw new E(); Files.readString(p); }']
  unrestricted-upload:
    sinks: [{name: '.transferTo Part.write', text: '%{served}', unless_function: '%{checks_type}'}]
    flags: ['void f(MultipartFile u) { u.transferTo(new File("webapp/up/" + FilenameUtils.getName(u.getOriginalFilename()))); }']
    passes: ['void f(MultipartFile u) { u.transferTo(new File("webapp/up/" + UUID.randomUUID() + ".png")); }']
  request-forgery:
    sinks: [{name: '.{openConnection,openStream}', arg: receiver}, {name: 'HttpGet HttpPost .{getForObject,getForEntity,postForObject,postForEntity} RestTemplate.exchange Builder.url newBuilder.uri Jsoup.connect'}]
    flags: ['void f() { new URL(request.getParameter("u")).openStream(); }']
    passes: ['void f() { URL u = new URL(request.getParameter("u")); if (HOSTS.contains(u.getHost())) u.openStream(); }']
  open-redirect:
    sinks: [{name: '.sendRedirect RedirectView'}, {event: return, taint: [{from: request, after: '^redirect:$', severity: medium}]}]
    flags: ['String f(@RequestParam String to) { return "redirect:" + to; }', 'void f() { response.sendRedirect(request.getParameter("to")); }']
    passes: ['void f() { response.sendRedirect("/home"); }']
  unsafe-deserialization:
    fix: Use a format that holds only data, or allow only known classes with an ObjectInputFilter.
    sinks:
      - {name: '{ObjectInputStream,XMLDecoder}.{readObject,readUnshared}', arg: receiver, unless_file: 'ObjectInputFilter|resolveClass|ValidatingObjectInputStream', unless_function: '\A[^{]*void readObject'}
      - {name: XStream.fromXML, unless_file: allowTypes}
      - {name: .enableDefaultTyping, arg: []}
    flags: ['Object f(InputStream s) { return new ObjectInputStream(s).readObject(); }']
    passes: ['Object f(InputStream s) { var o = new ObjectInputStream(s); o.setObjectInputFilter(only); return o.readObject(); }']
  xml-entities:
    sinks: [{name: '{DocumentBuilderFactory,SAXParserFactory,XMLInputFactory}.{newInstance,newFactory} SAXReader SAXBuilder XMLReaderFactory.createXMLReader', arg: [], file: '\.(parse|read|build|createXML\w+Reader)\(', unless_file: 'disallow-doctype|external-general-entities|ACCESS_EXTERNAL_DTD|SUPPORT_DTD|SUPPORTING_EXTERNAL|SECURE_PROCESSING'}]
    flags: ['void f() { DocumentBuilderFactory.newInstance().newDocumentBuilder().parse(in); }']
    passes: ['void f() { var d = DocumentBuilderFactory.newInstance(); d.setAttribute(XMLConstants.ACCESS_EXTERNAL_DTD, ""); d.newDocumentBuilder().parse(in); }']
  weak-hash:
    sinks: [{name: MessageDigest.getInstance, text: '%{weak_hash}'}, {name: 'DigestUtils.{md2,md5,sha,sha1}{,Hex} DigestUtils.md5DigestAsHex Hashing.{md5,sha1}', arg: []}, {name: Signature.getInstance, text: '^(md5|sha1)with'}]
    flags: ['void f() { MessageDigest.getInstance("SHA-1"); }']
    passes: ['void f() { MessageDigest.getInstance("SHA-256"); }']
  weak-password-hash:
    sinks: [{name: '.{digest,update}', receiver: MessageDigest, code: 'passw|pwd'}, {name: PBEKeySpec, arg: 2, below: 10000}]
    flags: ['void f(String password) { MessageDigest.getInstance("SHA-256").digest(password.getBytes()); }']
    passes: ['void f(char[] password) { new PBEKeySpec(password, salt, 600000, 256); }']
  fixed-salt:
    sinks: [{name: PBEKeySpec, arg: 1, constant: true}]
    flags: ['void f(char[] p) { new PBEKeySpec(p, "salt".getBytes(), 600000, 256); }']
    passes: ['void f(char[] p, byte[] s) { new PBEKeySpec(p, s, 600000, 256); }']
  weak-cipher:
    sinks: [{name: Cipher.getInstance, text: '%{weak_cipher}|^aes(/ecb|$)'}]
    flags: ['void f() { Cipher.getInstance("AES"); }']
    passes: ['void f() { Cipher.getInstance("AES/GCM/NoPadding"); }']
  weak-padding:
    sinks: [{name: Cipher.getInstance, text: '^rsa(?!.*oaep)'}]
    flags: ['void f() { Cipher.getInstance("RSA/ECB/PKCS1Padding"); }']
    passes: ['void f() { Cipher.getInstance("RSA/ECB/OAEPWithSHA-256AndMGF1Padding"); }']
  small-key:
    sinks: [{name: .initialize, receiver: KeyPairGenerator, below: 2048, function: '"(RSA|DSA|DH)"'}]
    flags: ['void f() { var g = KeyPairGenerator.getInstance("RSA"); g.initialize(1024); }']
    passes: ['void f() { var g = KeyPairGenerator.getInstance("EC"); g.initialize(256); }']
  fixed-iv:
    sinks:
      - {name: &iv 'IvParameterSpec GCMParameterSpec', arg: -1, constant: true}
      - {name: *iv, arg: -1, made_by: '^byte\[\]$', function: 'new byte\[', unless_function: 'nextBytes|arraycopy|\.read|\.get\(|\A[^{]*byte\[\] (iv|nonce)'}
    flags: ['void f() { new IvParameterSpec(new byte[16]); }']
    passes: ['void f() { byte[] iv = new byte[16]; random.nextBytes(iv); new IvParameterSpec(iv); }']
  weak-random:
    fix: Use SecureRandom.
    sinks: [{name: 'Math.random Random.{nextInt,nextLong,nextBytes,nextDouble,nextFloat} ThreadLocalRandom.current', arg: [], purpose: '%{must_be_random}', unless_file: SecureRandom}]
    flags: ['int newOtp() { return new Random().nextInt(999999); }']
    passes: ['int newOtp() { return new SecureRandom().nextInt(999999); }']
  unverified-certificate:
    sinks:
      - {name: '.{setHostnameVerifier,setDefaultHostnameVerifier,setSSLHostnameVerifier,hostnameVerifier}', code: '->\s*true|return true|Noop|ALLOW_ALL'}
      - {name: X509TrustManager, arg: [], function: 'checkServerTrusted\([^)]*\)[^{]{0,80}\{\s*\}'}
    flags: ['void f() { c.setHostnameVerifier((h, s) -> true); }', 'void f() { var t = new X509TrustManager() { public void checkServerTrusted(X[] c, String a) {} }; }']
    passes: ['void f() { c.setHostnameVerifier((h, s) -> strict.verify(h, s)); }']
  weak-protocol:
    sinks: [{name: SSLContext.getInstance, text: '%{old_tls}'}]
    flags: ['void f() { SSLContext.getInstance("SSLv3"); }']
    passes: ['void f() { SSLContext.getInstance("TLSv1.3"); }']
  unverified-signature:
    sinks: [{name: '.{parseClaimsJwt,parseUnsecuredClaims}'}, {name: JWT.decode, severity: medium, unless_file: '\.verify\('}]
    flags: ['void f(String t) { Jwts.parser().parseClaimsJwt(t); }']
    passes: ['void f(String t) { Jwts.parser().setSigningKey(k).parseClaimsJws(t); }']
  hardcoded-secret:
    sinks:
      - {name: 'SecretKeySpec Algorithm.HMAC256 .setSigningKey', constant: true}
      - {name: DriverManager.getConnection, arg: 2, constant: true, unless_text: '%{placeholder}|^[a-z]*$'}
    flags: ['void f() { new SecretKeySpec("0123456789abcdef".getBytes(), "AES"); }']
    passes: ['void f() { DriverManager.getConnection(u, n, System.getenv("PASSWORD")); }']
  exposed-trace:
    sinks: [{name: .printStackTrace, made_by: getWriter, taint: []}, {name: .sendError, arg: 1}]
    flags: ['void f(Exception e) { e.printStackTrace(response.getWriter()); }']
    passes: ['void f(Exception e) { e.printStackTrace(); }']
  insecure-cookie:
    sinks: [{name: '.{setSecure,setHttpOnly}', text: '^false$'}]
    flags: ['void f(Cookie c) { c.setSecure(false); }']
    passes: ['void f(Cookie c) { c.setSecure(true); }']
  csrf-disabled:
    sinks: [{name: csrf.disable, arg: []}, {name: .csrf, code: '::disable\)$'}]
    flags: ['void f(HttpSecurity h) { h.csrf().disable(); }']
    passes: ['void f(HttpSecurity h) { h.csrf(withDefaults()); }']
  unsafe-temp-file:
    fix: Use Files.createTempFile.
    sinks: [{name: 'FileOutputStream FileWriter', text: '^(/var)?/tmp/'}]
    flags: ['void f() { new FileWriter("/tmp/out.txt"); }']
    passes: ['void f() { Files.createTempFile("out", ".txt"); }']
  loose-permissions:
    sinks: [{name: PosixFilePermissions.fromString, text: '^.{7}w.$'}, {name: .setWritable, code: 'true,\s*false'}]
    flags: ['void f() { PosixFilePermissions.fromString("rwxrwxrwx"); }']
    passes: ['void f() { PosixFilePermissions.fromString("rw-------"); }']
  null-dereference:
    sinks: [{event: use, name: 'null', unless_function: '\?\.|NullPointer|NullReference'}]
    flags: ['void f() { String s = null; s.trim(); }']
    passes: ['void f() { String s = null; for (;;) { if (seen) s.trim(); s = next(); } }']
  out-of-bounds:
    sinks:
      - {event: store, buffer: index, severity: medium}
      - {event: load, buffer: index, severity: medium}
      - {event: store, buffer: unsized, taint: [{from: request input parameter, severity: medium}], unless_code: '^\w+\[[^\]]*(\[|charAt|'')'}
      - {event: copy, buffer: unsized, taint: [{from: request input parameter, severity: medium}], unless_function: 'break|[<>]=?\s*(\d{2}|\w+\.length\b(?!\())'}
      - {name: System.arraycopy, arg: 4, into: 2, buffer: unsized, taint: [{from: request input parameter, severity: medium}]}
    flags: ['void f(String s) { char[] b = new char[8]; for (int i = 0; i < s.length(); i++) b[i] = s.charAt(i); }', 'void f(int[] a) { for (int i = 0; i <= a.length; i++) a[i] = 0; }']
    passes: ['void f(String s) { char[] b = new char[s.length()]; for (int i = 0; i < s.length(); i++) b[i] = s.charAt(i); }']
