handlers: '^\[(Http(Get|Post|Put|Delete|Patch)|Route)|¦\[From(Query|Body|Route|Form|Header)'

sources:
  - {name: 'Request.{Query,QueryString,Form,Params,Headers,Cookies,Body,InputStream,RawUrl,Files}', origin: request}
  - {name: .Text, receiver: 'txt|text_?box', origin: request}
  - {name: Console.ReadLine, origin: input}
  - {name: '{ZipArchive,OpenRead,archive}.Entries ZipArchiveEntry.FullName', origin: archive}
  - {name: .StackTrace, origin: trace}
  - {name: '{Random,Random.Shared}.{Next,NextInt64,NextDouble}', origin: random}

flows:
  - {name: '{string,String}.Format', does: braces, start: 0}
  - {name: .AppendFormat, does: braces, start: 0, into: receiver, append: true}
  - {name: '{string,String}.Concat', does: concat, start: 0}
  - {name: '{string,String}.Join', does: join, start: 0}
  - {name: 'Path.{Combine,Join}', does: path, start: 0}
  - {name: Path.GetFullPath, does: copy, start: 0, clears: resolved}
  - {name: 'StringBuilder Regex File.{Open,OpenRead} MemoryStream.ToArray {UTF8,ASCII,Unicode,Default}.{GetBytes,GetString} .{MapPath,UrlDecode} Convert.{FromBase64String,ToString}', does: copy, start: 0}
  - {name: '.{Append,AppendLine}', does: concat, start: 0, into: receiver, append: true}
  - {name: Regex.Replace, does: replace, start: 0}
  - {name: .Replace, does: replace}
  - {name: '.{Select,All,Any}', does: map}
  - {name: Environment.Exit, does: exit}

sanitizers:
  - {name: '{int,long,double,decimal,Int32,Int64,Guid}.Parse Convert.{ToInt32,ToInt64,ToBase64String}', clears: text}
  - {name: 'HtmlEncoder.Default.Encode', clears: html}
  - {name: 'Uri.EscapeDataString .UrlEncode', clears: url html line path}
  - {name: Path.GetFileName, clears: path}
  - {name: Regex.Escape, clears: regex}
  - {name: Math.Min, clears: bounds}

guards:
  - {name: '.{IsMatch,TryParse,IsLocalUrl,IndexOfAny}', proves: text}
  - {name: .Equals, proves: text, when: passes}
  - {name: '.{Contains,ContainsKey,IndexOf}', needle: 0}
  - {name: .StartsWith, proves: path, needs: resolved}
  - {name: .StartsWith, proves: url, text: '^(/|https?://[^/]+/)'}

rules:
  sql-injection:
    sinks:
      - {name: '{Sql,MySql,Npgsql,Sqlite,SQLite,OleDb,Odbc,Oracle}{Command,DataAdapter} .{FromSqlRaw,ExecuteSqlRaw}'}
      - {event: set, name: 'CommandText .CommandText'}
    flags: ["void F(string n) { var q = $\"SELECT * FROM t WHERE n = '{n}'\"; using (var c = new SqlCommand(q, db)) {} }", "void F(string n) { c.CommandText = \"DELETE FROM t WHERE n = '\" + n + \"'\"; }"]
    passes:
      - 'void F(string n) { var c = new SqlCommand("SELECT * FROM t WHERE n = @n", db); c.Parameters.AddWithValue("@n", n); }'
      - 'void F(string n) { db.Users.FromSqlInterpolated($"SELECT * FROM t WHERE n = {n}"); }'
  connection-string-injection:
    fix: Set each part on a DbConnectionStringBuilder.
    sinks: [{like: 'connection$'}, {event: set, name: .ConnectionString}]
    flags: ['void F(string u) { new SqlConnection("Server=db;User Id=" + u); }']
    passes: ['void F(string settings) { new SqlConnection(settings); }']
  command-injection:
    fix: Start a fixed program, not cmd.exe, and add each argument to ArgumentList.
    sinks:
      - {name: 'Process.Start ProcessStartInfo', arg: 1, taint: &shell [{from: request input parameter, after: '^\s*[/-]c(ommand)?\s', severity: high}, {from: request, severity: medium}]}
      - {event: set, name: 'Arguments .Arguments', taint: *shell}
      - {name: 'Process.Start ProcessStartInfo', made_by: '^(?!.*StartInfo)', taint: &program [{from: request input, severity: high}]}
      - {event: set, name: 'StartInfo.FileName', taint: *program}
    flags: ['void F(string d) { Process.Start("cmd.exe", "/c dir " + d); }', 'void F() { var i = new ProcessStartInfo { FileName = "sh", Arguments = "-c " + Console.ReadLine() }; }']
    passes: ['void F(string d) { var i = new ProcessStartInfo("ls"); i.ArgumentList.Add(d); Process.Start(i); }']
  code-injection:
    sinks: [{name: 'CSharpScript.{EvaluateAsync,RunAsync} .{CompileAssemblyFromSource,AddScript}', arg: any}]
    flags: ['void F(string s) { CSharpScript.EvaluateAsync(s); }']
    passes: ['void F() { CSharpScript.EvaluateAsync("1 + 1"); }']
  unsafe-reflection:
    sinks: [{name: 'Type.GetType Assembly.{Load,LoadFrom,LoadFile}'}]
    flags: ['void F() { Type.GetType(Request.Query["t"]); }']
    passes: ['void F() { Type.GetType("App.Job"); }']
  template-injection:
    sinks: [{name: 'Razor.{Parse,RunCompile} Template.Parse'}]
    flags: ['void F() { Razor.Parse("Hi " + Request.Query["n"]); }']
    passes: ['void F() { Razor.Parse("Hi @Model", Request.Query["n"]); }']
  xpath-injection:
    flags: ["void F(string n) { doc.SelectNodes(\"//user[@name='\" + n + \"']\"); }"]
    passes: ['void F(int n) { doc.SelectNodes("//user[@id=" + n + "]"); }']
  regex-injection:
    sinks: [{name: Regex, unless_code: &timed 'TimeSpan|NonBacktracking'}, {name: 'Regex.{IsMatch,Match,Matches}', arg: 1, unless_code: '^(?!Regex)|TimeSpan'}]
    flags: ['void F(string w) { new Regex("^" + w); }']
    passes: ['void F(string w) { new Regex("^" + Regex.Escape(w)); }']
  regex-backtracking:
    sinks: [{name: 'Regex Regex.{IsMatch,Match,Matches,Replace}', arg: [0, 1], text: '%{backtracking}', unless_code: *timed}]
    flags: ['void F() { new Regex(@"^(\w+)+$"); }']
    passes: ['void F() { new Regex(@"^\w+$"); }']
  xss:
    sinks: [{name: 'Response.{Write,WriteAsync} Html.Raw HtmlString'}, {name: Content, code: text/html}, {event: set, name: .InnerHtml}]
    flags: ['void F() { Response.Write("<b>" + Request.QueryString["n"]); }']
    passes: ['void F() { Response.Write("<b>" + HttpUtility.HtmlEncode(Request.QueryString["n"])); }']
  header-injection:
    sinks: [{name: 'Response.{AddHeader,AppendHeader} Response.Headers.{Add,Append}', arg: 1}]
    flags: ['void F() { Response.AddHeader("X-N", Request.Query["n"]); }']
    passes: ['void F() { Response.AddHeader("X-N", Uri.EscapeDataString(Request.Query["n"])); }']
  path-traversal:
    sinks: [{name: 'File.{ReadAllText,ReadAllBytes,ReadAllLines,WriteAllText,WriteAllBytes,AppendAllText}{,Async} File.{Open,OpenRead,OpenWrite,Create,Delete} FileStream PhysicalFile .ExtractToFile'}, {name: 'StreamReader StreamWriter', text: '[/\\]'}]
    flags: ['[HttpGet] string F(string n) { return File.ReadAllText(Path.Combine(root, n)); }']
    passes: ['string F(string n) { return File.ReadAllText(Path.Combine(root, Path.GetFileName(n))); }']
  request-forgery:
    sinks: [{name: 'WebRequest.Create .{GetAsync,GetStringAsync,PostAsync,DownloadString,DownloadData}'}]
    flags: ['void F([FromQuery] string u) { client.GetAsync(u); }']
    passes: ['void F([FromQuery] string u) { if (Hosts.Contains(new Uri(u).Host)) client.GetAsync(u); }']
  open-redirect:
    sinks: [{name: 'Redirect RedirectPermanent Response.Redirect'}]
    flags: ['[HttpGet] object F(string to) { return Redirect(to); }']
    passes: ['[HttpGet] object F(string to) { return Url.IsLocalUrl(to) ? Redirect(to) : Home(); }']
  unsafe-deserialization:
    fix: Use System.Text.Json, with no type names in the data.
    sinks:
      - {name: .Deserialize, receiver: '(Binary|Soap|Los|ObjectState)Formatter|NetDataContract', taint: [{from: request input parameter, severity: high}, {from: unknown, severity: medium}]}
      - {event: set, name: 'TypeNameHandling .TypeNameHandling', made_by: '\.(All|Auto|Objects|Arrays)$', taint: [], unless_file: SerializationBinder}
    flags: ['object F(Stream s) { IFormatter f = new BinaryFormatter(); return f.Deserialize(s); }', 'void F() { new JsonSerializerSettings { TypeNameHandling = TypeNameHandling.All }; }']
    passes: ['object F(string s) { return JsonSerializer.Deserialize<Job>(s); }', 'object F() { return new BinaryFormatter().Deserialize(new FileStream("own.bin", FileMode.Open)); }', 'object F() { var m = new MemoryStream(); var f = new BinaryFormatter(); f.Serialize(m, job); return f.Deserialize(m); }']
  xml-entities:
    sinks:
      - {event: set, name: 'DtdProcessing .DtdProcessing', made_by: '\.Parse$', unless_file: 'XmlResolver\s*=\s*null'}
      - {event: set, name: 'XmlResolver .XmlResolver', made_by: XmlUrlResolver}
    flags: ['void F() { doc.XmlResolver = new XmlUrlResolver(); }']
    passes: ['void F() { settings.DtdProcessing = DtdProcessing.Prohibit; }']
  weak-hash:
    sinks: [{name: '{MD5,SHA1}.{Create,HashData} {MD5,SHA1}CryptoServiceProvider SHA1Managed', arg: []}]
    flags: ['void F() { MD5.Create(); }']
    passes: ['void F() { SHA256.Create(); }']
  weak-password-hash:
    sinks: [{name: '.{ComputeHash,HashData}', receiver: '^(?!.*hmac)', code: 'passw|pwd'}, {name: 'Rfc2898DeriveBytes', arg: 2, below: 10000}]
    flags: ['void F(string password) { SHA256.HashData(Encoding.UTF8.GetBytes(password)); }']
    passes: ['void F(string password) { new Rfc2898DeriveBytes(password, salt, 600000); }']
  weak-cipher:
    sinks:
      - {name: '{DES,TripleDES,RC2}.Create {DES,TripleDES,RC2}CryptoServiceProvider', arg: []}
      - {event: set, name: 'Mode .Mode', made_by: 'CipherMode\.ECB'}
    flags: ['void F() { aes.Mode = CipherMode.ECB; }']
    passes: ['void F() { aes.Mode = CipherMode.CBC; }']
  small-key:
    sinks: [{name: '{RSA,DSA}.Create {RSA,DSA}CryptoServiceProvider RSACng', below: 2048}]
    flags: ['void F() { RSA.Create(1024); }']
    passes: ['void F() { RSA.Create(3072); }']
  fixed-iv:
    sinks: [{event: set, name: 'IV .IV', constant: true}, {event: set, name: 'IV .IV', code: 'new byte\[\d'}]
    flags: ['void F() { aes.IV = new byte[16]; }']
    passes: ['void F() { aes.IV = RandomNumberGenerator.GetBytes(16); }']
  weak-random:
    fix: Use RandomNumberGenerator.
    sinks: [{name: '{Random,Random.Shared}.{Next,NextBytes}', arg: [], purpose: '%{must_be_random}'}]
    flags: ['int NewPin() { return new Random().Next(9999); }']
    passes: ['int Roll() { return new Random().Next(6); }']
  unverified-certificate:
    sinks: [{event: set, like: 'certificate_(custom_)?validation_callback$', code: '=>\s*true|\{\s*return true;\s*\}|DangerousAccept'}]
    flags: ['void F() { ServicePointManager.ServerCertificateValidationCallback += (s, c, h, e) => true; }']
    passes: ['void F() { h.ServerCertificateCustomValidationCallback = (s, c, h, e) => e == SslPolicyErrors.None; }']
  weak-protocol:
    sinks: [{event: set, name: '.{SecurityProtocol,SslProtocols}', code: '\.(Ssl[23]|Tls|Tls11)\b'}]
    flags: ['void F() { ServicePointManager.SecurityProtocol = SecurityProtocolType.Ssl3; }']
    passes: ['void F() { ServicePointManager.SecurityProtocol = SecurityProtocolType.Tls12; }']
  unverified-signature:
    sinks: [{event: set, name: 'RequireSignedTokens .RequireSignedTokens', text: '^false$'}]
    flags: ['void F() { new TokenValidationParameters { RequireSignedTokens = false }; }']
    passes: ['void F() { new TokenValidationParameters { IssuerSigningKey = key }; }']
  hardcoded-secret:
    sinks: [{name: 'SymmetricSecurityKey HMACSHA256', constant: true}, {event: set, name: .Key, receiver: 'aes|des|rijndael', constant: true}]
    flags: ['void F() { new SymmetricSecurityKey(Encoding.UTF8.GetBytes("0123456789abcdef")); }']
    passes: ['void F() { new SymmetricSecurityKey(Encoding.UTF8.GetBytes(config["Key"])); }']
  exposed-trace:
    sinks: [{name: 'Response.Write Content BadRequest StatusCode', arg: any}]
    flags: ['void F(Exception e) { Response.Write(e.StackTrace); }']
    passes: ['void F(Exception e) { Console.WriteLine(e.StackTrace); }']
  insecure-cookie:
    sinks: [{name: 'CookieOptions HttpCookie', arg: [Secure, HttpOnly], text: '^false$'}]
    flags: ['void F() { new CookieOptions { HttpOnly = false }; }']
    passes: ['void F() { new CookieOptions { HttpOnly = true }; }']
  null-dereference:
    sinks: [{event: use, name: 'null', unless_function: '\?\.|NullPointer|NullReference'}]
    flags: ['void F() { string s = null; s.Trim(); }']
    passes: ['void F() { string s = null; for (;;) { if (seen) s.Trim(); s = next(); } }']
  out-of-bounds:
    sinks:
      - {event: store, buffer: index, severity: medium}
      - {event: load, buffer: index, severity: medium}
      - {event: store, buffer: unsized, taint: [{from: request input parameter, severity: medium}], unless_code: '^\w+\[[^\]]*[\['']'}
      - {event: copy, buffer: unsized, taint: &unchecked [{from: request input parameter, severity: medium}], unless_function: 'break|[<>]=?\s*(\d{2}|\w+\.Length)'}
      - {name: 'Buffer.BlockCopy Array.Copy', arg: 4, into: 2, buffer: unsized, taint: *unchecked}
      - {name: Array.Copy, arg: 2, into: 1, buffer: unsized, taint: *unchecked}
      - {name: .CopyTo, arg: receiver, buffer: unsized, taint: *unchecked}
      - {name: Marshal.Copy, arg: 3, taint: [{from: request input, severity: medium}]}
    flags: ['void F(string s) { var b = new char[8]; for (int i = 0; i < s.Length; i++) b[i] = s[i]; }', 'void F(byte[] a) { var b = new byte[8]; Buffer.BlockCopy(a, 0, b, 0, a.Length); }']
    passes: ['void F(string s) { if (s.Length > 8) return; var b = new char[8]; for (int i = 0; i < s.Length; i++) b[i] = s[i]; }']
  weak-padding:
    sinks: [{name: .Encrypt, code: 'RSAEncryptionPadding\.Pkcs1'}]
    flags: ['void F() { rsa.Encrypt(m, RSAEncryptionPadding.Pkcs1); }']
    passes: ['void F() { rsa.Encrypt(m, RSAEncryptionPadding.OaepSHA256); }']
  fixed-salt:
    sinks: [{name: 'Rfc2898DeriveBytes .Pbkdf2', arg: 1, constant: true, unless_text: '^\d+$'}]
    flags: ['void F(string p) { new Rfc2898DeriveBytes(p, Encoding.UTF8.GetBytes("salt"), 600000); }']
    passes: ['void F(string p) { new Rfc2898DeriveBytes(p, 16, 600000); }']
  unsafe-temp-file:
    fix: Use Directory.CreateTempSubdirectory or Path.GetTempFileName.
    sinks: [{name: 'File.{WriteAllText,WriteAllBytes,Create} StreamWriter', text: '^(/var)?/tmp/', unless_function: 'Guid|Random'}]
    flags: ['void F() { File.WriteAllText("/tmp/out.txt", s); }']
    passes: ['void F() { File.WriteAllText(Path.GetTempFileName(), s); }']
  loose-permissions:
    sinks: [{name: .SetUnixFileMode, code: OtherWrite}, {name: FileSystemAccessRule, code: '"Everyone".*(FullControl|Write|Modify).*Allow'}]
    flags: ['void F() { File.SetUnixFileMode(p, UnixFileMode.OtherWrite); }']
    passes: ['void F() { File.SetUnixFileMode(p, UnixFileMode.UserWrite); }']
