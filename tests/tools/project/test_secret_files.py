import pytest

from indict.tools.project.secret_files import holds_secrets

# In parts, so that no scanner takes this file for a leak.
KEY = "-----BEGIN RSA PRIVATE" + " KEY-----\n" + "QUJD" * 16
CERTIFICATE = "-----BEGIN CERTIFICATE-----\n" + "QUJD" * 16


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("prod.env", "DEBUG=0"),
        ("deploy/.env.local", ""),
        ("server.pem", "x"),
        ("server.pem", f"{CERTIFICATE}\n{KEY}"),
        ("tls/server.key", "x"),
        ("id_rsa", "x"),
        ("credentials", "x"),
        ("gcp-credentials.json", "{}"),
        ("secrets.prod.yaml", "a: b"),
        ("store.p12", "x"),
        ("notes.txt", KEY),
        ("account.json", '{"private_key": "' + KEY.replace("\n", "\\n")),
        ("local.py", "TOKEN = 'ghp_" + "a1" * 18 + "'"),
        ("local.ini", "[db]\npassword = hunter2hunter2\n"),
        ("local.json", '{\n  "api_key": "a1b2c3d4e5f6",\n}'),
        ("db.yml", "url: postgres://shop:hunter2@db/shop"),
    ],
)
def test_secrets_are_known_by_name_or_by_content(path, text):
    assert holds_secrets(path, text.encode())


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("example.env", "PASSWORD="),
        ("credentials.sample.json", "{}"),
        ("credentials.py", "def load(): pass"),
        ("secrets.js", "const password = 'hunter2hunter2'"),
        ("cacert.pem", CERTIFICATE),
        ("id_rsa.pub", "ssh-rsa AAAA"),
        ("keys.go", 'const header = "-----BEGIN RSA PRIVATE' + ' KEY-----"'),
        ("en.json", '{\n  "password": "Password",\n}'),
        ("compose.yml", "password: ${DB_PASSWORD_2}"),
        ("package.json", '{\n  "jsonwebtoken": "^9.0.0-beta.1",\n}'),
        ("package.json", '{\n  "jsonwebtoken": "9.0.0-beta.1",\n}'),
        ("_version.py", "version = '1.0'"),
    ],
)
def test_code_templates_and_public_keys_are_not_secrets(path, text):
    assert not holds_secrets(path, text.encode())
