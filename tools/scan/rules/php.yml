sources:
  - {name: '$_GET $_POST $_REQUEST $_COOKIE filter_input getallheaders {$request,Request}.{input,get,query,post,all,cookie,header,getContent,getQueryParams,getParsedBody} .getClientOriginalName', origin: request}
  - {name: '$_SERVER.{PHP_SELF,REQUEST_URI,QUERY_STRING,HTTP_REFERER,HTTP_USER_AGENT,HTTP_HOST,HTTP_ORIGIN,HTTP_X_FORWARDED_FOR,HTTP_X_FORWARDED_HOST,HTTP_CLIENT_IP,HTTP_ACCEPT_LANGUAGE,HTTP_COOKIE,PATH_INFO,PHP_AUTH_USER}', origin: request}
  - {name: .name, receiver: '^\$_FILES', origin: request}
  - {name: file_get_contents, text: '^php://input$', origin: request}
  - {name: '$argv readline', origin: input}
  - {name: '.{getNameIndex,statIndex} zip_entry_name', origin: archive}
  - {name: .getTraceAsString, origin: trace}
  - {name: 'rand mt_rand uniqid str_shuffle lcg_value', origin: random}

flows:
  - {name: sprintf, does: printf}
  - {name: 'implode join', does: join}
  - {name: 'str_replace str_ireplace preg_replace', does: replace}
  - {name: realpath, does: copy, clears: resolved}
  - {name: 'trim ltrim rtrim strtolower strtoupper ucfirst substr urldecode rawurldecode base64_decode json_decode stripslashes strval nl2br parse_url filter_var', does: copy}
  - {name: explode, does: copy, start: 1}
  - {name: 'exit die', does: exit}

sanitizers:
  - {name: 'intval absint floatval boolval abs count md5 sha1 bin2hex base64_encode number_format date', clears: text}
  - {name: 'filter_var filter_input', text: 'VALIDATE_(INT|FLOAT|BOOL|IP)|SANITIZE_NUMBER', clears: text}
  - {name: 'filter_var filter_input', text: 'SANITIZE_(STRING|(FULL_)?SPECIAL|EMAIL|ENCODED)|VALIDATE_EMAIL', clears: html}
  - {name: 'htmlspecialchars htmlentities strip_tags json_encode', clears: html}
  - {name: 'mysqli_real_escape_string mysqli_escape_string pg_escape_string addslashes .{real_escape_string,escapeString}', clears: sql quotes}
  - {name: 'pg_escape_{literal,identifier} .quote', clears: sql}
  - {name: 'escapeshellarg escapeshellcmd', clears: shell}
  - {name: 'urlencode rawurlencode http_build_query', clears: url html line path}
  - {name: basename, clears: path}
  - {name: preg_quote, clears: regex}
  - {name: 'var_export', clears: code}

guards:
  - {name: 'preg_match ctype_{alnum,alpha,digit,xdigit}', proves: text}
  - {name: filter_var, text: 'VALIDATE_(INT|FLOAT|IP)', proves: text}
  # The server issued this token for this very value.
  - {name: 'check_admin_referer check_ajax_referer', proves: text, when: returns}
  - {name: 'in_array array_key_exists', needle: 0}
  - {name: 'strpos str_starts_with strncmp', proves: path, needs: resolved}
  - {name: 'strpos str_contains strstr strpbrk', needle: 1}

rules:
  sql-injection:
    sinks: [{name: 'mysql_query .{query,multi_query,prepare,whereRaw,orderByRaw,selectRaw} PDO.exec DB.{select,statement,raw,unprepared}', receiver: '^(?!.*(xpath|request))'}, {name: 'mysqli_{query,multi_query,prepare} pg_query', arg: -1}]
    flags: ["<?php $n = addslashes($_GET['n']); $db->query(\"SELECT * FROM t WHERE a = 'b' LIMIT $n\");", "<?php $id = $_GET['id']; $q = \"SELECT * FROM t WHERE id = $id\"; $db->query($q);"]
    passes: ["<?php $n = addslashes($_GET['n']); $db->query(\"SELECT * FROM t WHERE a = '$n' AND b = 'x or y = $n'\");", "<?php $id = (int) $_GET['id']; $db->query(\"SELECT * FROM t WHERE id = $id\");", "<?php $s = $db->prepare('SELECT * FROM t WHERE id = ?'); $s->execute([$_GET['id']]);"]
  command-injection:
    fix: Quote each argument with escapeshellarg, or give proc_open an array.
    sinks: [{name: 'system exec shell_exec passthru popen proc_open', made_by: '^(?!list)'}]
    flags: ["<?php system('ping ' . $_GET['h']);", "<?php function f($d) { return `ls $d`; }"]
    passes: ["<?php system('ping ' . escapeshellarg($_GET['h']));"]
  code-injection:
    sinks: [{name: 'eval'}, {name: create_function, arg: 1}]
    flags: ["<?php eval('return ' . $_POST['sum'] . ';');"]
    passes: ["<?php $sum = json_decode($_POST['sum']);"]
  unsafe-reflection:
    sinks: [{name: 'call_user_func call_user_func_array'}]
    flags: ["<?php call_user_func($_GET['f']);"]
    passes: ["<?php $f = $_GET['f']; if (in_array($f, ['a', 'b'], true)) call_user_func($f);"]
  variable-injection:
    sinks: [{name: extract, made_by: '^(?!map)', unless_code: 'EXTR_(SKIP|PREFIX_ALL)'}, {name: parse_str, unless_code: ','}]
    flags: ["<?php extract($_POST);"]
    passes: ["<?php extract(['name' => $_POST['name']]);"]
  file-inclusion:
    sinks: [{name: include}]
    flags: ["<?php require_once 'pages/' . $_GET['p'] . '.php';"]
    passes: ["<?php switch ($_GET['p']) { case 'a': include $_GET['p'] . '.php'; break; default: exit; }"]
  template-injection:
    sinks: [{name: '.createTemplate Blade.render'}]
    flags: ["<?php $twig->createTemplate('Hi ' . $_GET['n']);"]
    passes: ["<?php $twig->createTemplate('Hi {{ n }}')->render(['n' => $_GET['n']]);"]
  regex-injection:
    sinks: [{name: &regex 'preg_{match,match_all,replace,split}'}]
    flags: ["<?php preg_match('/' . $_GET['w'] . '/', $t);"]
    passes: ["<?php preg_match('/' . preg_quote($_GET['w'], '/') . '/', $t);"]
  regex-backtracking:
    sinks: [{name: *regex, text: '%{backtracking}'}]
    flags: ["<?php preg_match('/^(a+)+$/', $t);"]
    passes: ["<?php preg_match('/^a+$/', $t);"]
  xss:
    fix: Pass it through htmlspecialchars.
    sinks: [{name: 'echo printf die exit', arg: any, unless_file: 'content-type:\s*(text/plain|application/json)'}]
    flags: ["<?php echo 'Hi ' . $_GET['n'];", "<p>Hi <?= $_GET['n'] ?></p>", "<?php echo $_SERVER['PHP_SELF'];"]
    passes: ["<p>Hi <?= htmlspecialchars($_GET['n']) ?></p>"]
  header-injection:
    sinks: [{name: header, unless_text: '^location', taint: [{from: request, severity: low}]}, {name: mail, arg: 3}]
    flags: ["<?php mail($to, 'Hi', $text, 'From: ' . $_POST['from']);"]
    passes: ["<?php header('X-N: ' . rawurlencode($_GET['n']));"]
  log-injection:
    sinks: [{name: error_log}]
    flags: ["<?php error_log('user ' . $_GET['n']);"]
    passes: ['<?php error_log("user " . str_replace(["\r", "\n"], "", $_GET["n"]));']
  path-traversal:
    sinks: [{name: 'fopen file file_get_contents file_put_contents readfile unlink scandir opendir rmdir highlight_file show_source parse_ini_file SplFileObject', unless_text: '^https?:'}, {name: 'move_uploaded_file copy rename', arg: 1}]
    flags: ["<?php readfile('/srv/' . $_GET['f']);", "<?php move_uploaded_file($t, 'up/' . $_FILES['f']['name']);"]
    passes: ["<?php readfile('/srv/' . basename($_GET['f']));", "<?php $p = realpath('/srv/' . $_GET['f']); if (strpos($p, '/srv/') !== 0) die(); readfile($p);"]
  unrestricted-upload:
    sinks: [{name: move_uploaded_file, arg: 1, text: '…$', unless_function: '%{checks_type}'}]
    flags: ["<?php $to = 'up/' . basename($_FILES['a']['name']); move_uploaded_file($_FILES['a']['tmp_name'], $to);"]
    passes: ["<?php $n = basename($_FILES['a']['name']); if (pathinfo($n, PATHINFO_EXTENSION) === 'png') move_uploaded_file($t, 'up/' . $n);"]
  request-forgery:
    sinks: [{name: curl_init}, {name: curl_setopt, arg: 2, code: CURLOPT_URL}, {name: file_get_contents, text: '^https?:'}]
    flags: ["<?php curl_init($_GET['u']);"]
    passes: ["<?php curl_init('https://example.com/?q=' . urlencode($_GET['q']));"]
  open-redirect:
    sinks: [{name: header, text: '^location'}]
    flags: ["<?php header('Location: ' . $_GET['to']);"]
    passes: ["<?php header('Location: /item?id=' . $_GET['id']);"]
  unsafe-deserialization:
    fix: Use json_decode, or set allowed_classes to false.
    sinks: [{name: unserialize, unless_code: allowed_classes}]
    flags: ["<?php unserialize($_COOKIE['c']);"]
    passes: ["<?php unserialize($_COOKIE['c'], ['allowed_classes' => false]);"]
  xml-entities:
    sinks: [{name: 'simplexml_load_{string,file} SimpleXMLElement .{loadXML,load}', code: 'LIBXML_(NOENT|DTDLOAD)'}]
    flags: ["<?php simplexml_load_string($x, null, LIBXML_NOENT);"]
    passes: ["<?php simplexml_load_string($x);"]
  weak-hash:
    sinks: [{name: 'md5 sha1'}, {name: hash, text: '%{weak_hash}'}]
    flags: ["<?php md5($data);"]
    passes: ["<?php hash('sha256', $data);"]
  weak-password-hash:
    fix: Use password_hash and password_verify.
    sinks: [{name: 'md5 sha1 hash', code: 'passw|pwd'}]
    flags: ["<?php hash('sha256', $password);"]
    passes: ["<?php password_hash($password, PASSWORD_DEFAULT);"]
  weak-cipher:
    sinks: [{name: 'openssl_{encrypt,decrypt}', arg: 1, text: '%{weak_cipher}|ecb'}, {name: mcrypt_encrypt, code: 'DES|RC[24]|BLOWFISH|ECB'}]
    flags: ["<?php openssl_encrypt($m, 'aes-128-ecb', $k);"]
    passes: ["<?php openssl_encrypt($m, 'aes-256-gcm', $k, 0, $iv, $tag);"]
  small-key:
    sinks: [{event: set, name: private_key_bits, below: 2048, unless_file: KEYTYPE_EC}]
    flags: ["<?php openssl_pkey_new(['private_key_bits' => 1024]);"]
    passes: ["<?php openssl_pkey_new(['private_key_bits' => 3072]);"]
  fixed-iv:
    sinks: [{name: openssl_encrypt, arg: 4, constant: true}]
    flags: ["<?php openssl_encrypt($m, 'aes-256-cbc', $k, 0, '0123456789abcdef');"]
    passes: ["<?php openssl_encrypt($m, 'aes-256-cbc', $k, 0, random_bytes(16));"]
  weak-random:
    fix: Use random_bytes or random_int.
    sinks: [{name: 'rand mt_rand uniqid str_shuffle lcg_value', arg: [], purpose: '%{must_be_random}'}]
    flags: ["<?php $token = uniqid();"]
    passes: ["<?php $token = bin2hex(random_bytes(16)); $roll = rand(1, 6);"]
  unverified-certificate:
    sinks: [{name: curl_setopt, code: 'SSL_VERIFY(PEER|HOST)\s*,\s*(0|false)'}, {event: set, name: 'verify_peer verify_peer_name CURLOPT_SSL_VERIFYPEER', text: '^(false|0)$'}]
    flags: ["<?php curl_setopt($c, CURLOPT_SSL_VERIFYPEER, false);"]
    passes: ["<?php curl_setopt($c, CURLOPT_SSL_VERIFYPEER, true);"]
  hardcoded-secret:
    sinks:
      - {name: 'mysqli mysqli_connect PDO', arg: 2, constant: true, unless_text: '%{placeholder}|^[a-z]*$'}
      - {name: define, arg: 1, code: '(PASSWORD|SECRET|API_KEY)[''"]\s*,', constant: true, unless_text: '%{placeholder}'}
      - {name: JWT.encode, arg: 1, constant: true}
    flags: ["<?php define('DB_PASSWORD', 'k9!vQ2-harbour');"]
    passes: ["<?php new PDO($dsn, 'app', getenv('DB_PASSWORD'));"]
  exposed-trace:
    sinks: [{name: 'echo die exit', arg: any}]
    flags: ["<?php echo $e->getTraceAsString();"]
    passes: ["<?php error_log($e->getTraceAsString());"]
  debug-mode:
    sinks: [{name: ini_set, code: 'display_errors.\s*,\s*.?(1|on|true)', severity: low}]
    flags: ["<?php ini_set('display_errors', 1);"]
    passes: ["<?php ini_set('display_errors', 0);"]
  unsafe-temp-file:
    fix: Use tmpfile or tempnam.
    sinks: [{name: file_put_contents, text: '^(/var)?/tmp/'}]
    flags: ["<?php file_put_contents('/tmp/out.txt', $d);"]
    passes: ["<?php file_put_contents(tempnam('/tmp', 'out'), $d);"]
  loose-permissions:
    sinks: [{name: chmod, arg: 1, bits: 2}]
    flags: ["<?php chmod($p, 0777);"]
    passes: ["<?php chmod($p, 0640);"]
  weak-padding:
    sinks: [{name: openssl_public_encrypt, unless_code: OAEP}]
    flags: ["<?php openssl_public_encrypt($m, $out, $k);"]
    passes: ["<?php openssl_public_encrypt($m, $out, $k, OPENSSL_PKCS1_OAEP_PADDING);"]
  fixed-salt:
    sinks: [{name: hash_pbkdf2, arg: 2, constant: true}, {name: crypt, arg: 1, constant: true}]
    flags: ["<?php hash_pbkdf2('sha256', $p, 'salt', 600000);"]
    passes: ["<?php hash_pbkdf2('sha256', $p, random_bytes(16), 600000);"]
  unverified-signature:
    sinks: [{name: JWT.decode, code: '[''"]none[''"]'}, {name: Configuration.forUnsecuredSigner, arg: []}]
    flags: ["<?php JWT::decode($t, $k, ['HS256', 'none']);"]
    passes: ["<?php JWT::decode($t, new Key($k, 'HS256'));"]
