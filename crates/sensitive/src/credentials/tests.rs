use super::*;

/// Made up here, so that no scanner takes this file for a leak.
fn random(length: usize) -> String {
    "q7Zk2Lm9Xw4Rb8Tn3Vc6Hd".chars().cycle().take(length).collect()
}

fn assert_masks(template: &str, secret: &str) {
    for padding in ["", "a b,é\n"] {
        let template = format!("{padding}{template}\n{padding}");
        assert_eq!(mask(&template.replace('§', secret)), template.replace('§', MASK), "{secret}");
    }
}

#[test]
fn tokens_are_found_by_their_prefix_wherever_they_stand() {
    let tokens = ["ghp_", "github_pat_", "glpat-", "sk-ant-api03-", "sk-proj-", "sk_live_", "xoxb-", "AIza", "npm_"];
    let jwt = format!("eyJ{0}.eyJ{0}.{0}", random(20));
    let aws = format!("AKIA{}", random(16).to_uppercase());
    for token in tokens.map(|prefix| format!("{prefix}{}", random(36))).iter().chain([&jwt, &aws]) {
        for template in ["§", "Use §.", "é§é", "-§", "a\\n§", "\x1b[01;31m§\x1b[0m", "x=§&y=§", "https://§@host/"]
        {
            assert_masks(template, token);
        }
    }
}

#[test]
fn values_are_found_by_their_name() {
    for template in [
        "DB_PASSWORD=§\r\nPORT=80",
        "export API_KEY='§' && run",
        r#"{"api_key": "§", "id": 1}"#,
        r#"curl -d "{\"clientSecret\":\"§\"}""#,
        "  password: §\n",
        "aws_secret_access_key = §",
        "token := \"§\"",
        "'passwd' => '§',",
        "login --password § --verbose",
        "login --api-key=§",
        "curl -H 'Authorization: Bearer §' host",
        "authorization: Basic §",
        "X-Api-Key: §",
        "curl -u me:§ host",
        "postgres://app:§@db:5432/app",
        "https://host/a?access_token=§&page=2",
        "Server=db;Password=§;Port=1",
        "//registry/:_authToken=§",
    ] {
        assert_masks(template, &random(20));
    }
    assert_masks("PASSWORD=§", "sunshine");
    assert_masks("  POSTGRES_PASSWORD: §\r\n", "sunshine");
    assert_masks("Authorization: Basic §", "dXNlcjpzdW4");
    assert_masks("PASSWORD=\"§\"", "correct horse & battery");
    assert_masks("password = \"§\"", "größe!");
    assert_masks("redis://:§@host", "p@ss1");
}

#[test]
fn a_private_key_loses_its_body_even_when_cut_short() {
    let (begin, end) = (["-----BEGIN RSA PRIVATE", "KEY-----"].join(" "), "-----END RSA PRIVATE KEY-----");
    let line = random(64);
    assert_masks(&format!("{begin}§{end}\nrest"), &format!("\n{line}\r\n{line}\nAb==\n"));
    assert_masks(&format!("\"{begin}§{end}\\n\""), &format!("\\n{line}\\n"));
    assert_masks(&format!("{begin}§\n$ ls"), &format!("\n{line}\n{line}"));
    assert_eq!(find_credential(&format!("if line == \"{begin}\" {{ return }} // {end}")), None);
    assert_eq!(find_credential(&format!("-----BEGIN CERTIFICATE-----\n{line}")), None);
}

#[test]
fn code_hashes_and_placeholders_are_left_alone() {
    for text in [
        "password = get_password(user1)",
        "connect(password=password, token=args.token2)",
        "password: String, secret: Uint8Array, private_key: Ed25519PrivateKey",
        "let token = tokens[0]; if token == other1234 {}",
        "Token::Identifier2",
        "generate_private_key: x25519_generate_private_key, type ArrowToken = ArrowToken$1; Secret => \"TRAFFIC_0\"",
        "authorization: AuthorizationRef, BreakOnAuth: SSLSessionOption\nPASSWORD: string\n",
        "PASSWORD=$DB_PASSWORD TOKEN=${TOKEN1} SECRET=$(cat file1) API_KEY=<your key>",
        "API_KEY=your-api-key-here\nPASSWORD=changeme\nSECRET=\nPORT=8080",
        "token: ${{ secrets.GITHUB_TOKEN }}",
        r#"{"password": "Enter your password", "token": "identifier", "max_tokens": 100000000}"#,
        r#"{"nextPageToken": "q7Zk2Lm9Xw4Rb8Tn3Vc6Hd"}"#,
        "PWD=/home/dev/project2 OLDPWD=/tmp/a1b2c3d4",
        "--password PASSWORD   the --password option, --password-stdin, --token --verbose",
        "Authorization: Bearer $TOKEN",
        "Authorization: required for all",
        "docker run -u 1000:1000 --user www-data:www-data",
        "postgres://user:password@host postgres://postgres:postgres@localhost https://host:8080/a@b ssh://git@host",
        "commit 3fb463b0c844e16a849e1523fb463b0c844e16a8 123e4567-e89b-12d3-a456-426614174000",
        "npm_config_fetch_retry_maxtimeout_in_ms sk-learn-is-a-library-for-machine-learning",
        "AKIAIOSFODNN7EXAMPLE ghp_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx",
        "PASSWORD=[redacted] password: \"[redacted]\" a://b:[redacted]@c",
    ] {
        assert_eq!(mask(text), text);
    }
}

#[test]
fn a_cut_shows_no_part_of_a_credential() {
    let text = format!("é ghp_{} and more", random(36));
    let starts =
        [1, 3, 10, 47, 99].map(|max_bytes| mask_start(&text, max_bytes)).map(|(start, left)| format!("{start}+{left}"));
    assert_eq!(starts, ["+52", "é +49", "é [redacted]+9", "é [redacted] and+5", "é [redacted] and more+0"]);
}

#[test]
fn a_field_is_judged_by_its_name_and_value() {
    assert!(is_credential("apiKey", &random(20)));
    assert!(is_credential("Authorization", &format!("Bearer {}", random(20))));
    assert!(!is_credential("id", &random(20)));
    assert!(!is_credential("password", "Enter it here"));
}

/// Text that is cut anywhere must not panic, and text that repeats a start must not be read again for each.
#[test]
fn fragments_and_repeats_are_handled() {
    let text =
        "é -u a:é --token 'é' Bearer é a://é:é@é TOKEN=\"é\" authorization: \"a é -----BEGIN PRIVATE KEY-----é\\n";
    for (cut, _) in text.char_indices() {
        assert!(mask(&text[..cut]).len() + mask(&text[cut..]).len() > 0);
    }
    for piece in ["TOKEN=$", "a://", "-u:", "-u/", "-----BEGIN ", "--token ", "a     ", "token='"] {
        assert_eq!(find_credential(&piece.repeat(50_000)), None, "{piece}");
    }
}
