//! What is hidden and what stays. Each line of a table is a case; `⏎` is a line break within one.

mod samples;

use ctx_redact::{Finding, find, redact, redact_prefix};
use fastrand::Rng;
use samples::{VENDOR_TOKENS, assemble, marked};

/// Checks that exactly the marked parts of each case are found.
#[track_caller]
fn check(table: &str) {
    let mut failures = Vec::new();
    for case in table.lines().map(str::trim).filter(|case| !case.is_empty()) {
        let sample = assemble(
            &case.replace('⏎', "\n").replace('␍', "\r").replace('␛', "\x1b"),
            &mut Rng::with_seed(7),
        );
        let found: Vec<_> = find(&sample.text).into_iter().map(|finding| finding.range).collect();
        let redacted = redact(&sample.text);
        if found != sample.secrets || !find(&redacted).is_empty() {
            failures.push(format!("{case}\n    became {redacted:?}"));
        }
    }
    assert!(failures.is_empty(), "\n{}", failures.join("\n"));
}

#[test]
fn names_each_vendor_token() {
    let mut rng = Rng::with_seed(2);
    for &(kind, template) in VENDOR_TOKENS {
        for context in
            ["{}", "Use {}.", "API_KEY={}\n", "密钥{}です", r#"{"text":"one\n{}\ntwo"}"#, "| `{}` |"]
        {
            let sample = assemble(&context.replace("{}", &marked(template)), &mut rng);
            assert_eq!(
                find(&sample.text),
                [Finding { range: sample.secrets[0].clone(), kind }],
                "{}",
                sample.text
            );
        }
    }
}

#[test]
fn finds_tokens_after_escapes() {
    check(
        r"
        next=a%3D«ghp_‹a36›»
        \u0022«AKIA‹U16›»\u0022
        ␛[1;32m«ghp_‹a36›»␛[0m
        one\n«‹d10›:AA‹u33›»
        https://api.telegram.org/bot«‹d10›:AA‹u33›»/getMe
        «ghp_‹a36›»,«npm_‹a36›»
        ",
    );
}

#[test]
fn finds_private_keys() {
    let table = r#"
        «{BEGIN}⏎‹b64›⏎‹b64›⏎‹b10›==⏎{END}»⏎next line
        «{BEGIN}␍⏎‹b64›␍⏎‹b64›␍⏎{END}»␍⏎
        {"private_key": "«{BEGIN}\n‹b64›\n‹b30›\/‹b33›\n‹b3›=\n{END}»\n", "id": 1}
        {\"key\":\"«{BEGIN}\\n‹b64›\\n‹b64›\\n{END}»\\n\"}
        KEY="«{BEGIN} ‹b64› ‹b64› ‹b7›= {END}»"
        «{BEGIN}⏎‹b64›⏎‹b64›⏎‹b9›»
        «{BEGIN}⏎‹b64›⏎‹b64›»⏎⏎Why does this fail?
        «{BEGIN}⏎MII‹a9›»
        «{BEGIN}⏎Proc-Type: 4,ENCRYPTED⏎DEK-Info: AES-128-CBC,‹h32›⏎⏎‹b64›⏎{END}»
        > «{BEGIN}⏎> ‹b64›⏎> ‹b64›⏎> {END}»
        -«{BEGIN}⏎-‹b64›⏎-‹b64›⏎-{END}»
        1→«{BEGIN}⏎     2→‹b64›⏎     3→‹b64›⏎     4→{END}»
        k = "«{BEGIN}\n" +⏎  "‹b64›\n" +⏎  "‹b64›\n" +⏎  "{END}»"
        «{BEGIN}⏎‹b64›⏎...⏎‹b64›⏎{END}»
        «{DASHES}BEGIN PGP PRIVATE KEY BLOCK-----⏎Version: 2⏎⏎‹b64›⏎‹b8›⏎=‹b4›⏎-----END PGP PRIVATE KEY BLOCK-----»
        Private-Lines: 1⏎«‹b48›»⏎Private-MAC: none
        The file starts with `{BEGIN}` and ends with `{END}`.
        {BEGIN}⏎...⏎{END}
        {BEGIN}⏎<your key here>⏎{END}
        {BEGIN}⏎XXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXX⏎{END}
        -----BEGIN CERTIFICATE-----⏎‹b64›⏎-----END CERTIFICATE-----
        -----BEGIN PUBLIC KEY-----⏎‹b64›⏎-----END PUBLIC KEY-----
    "#;
    let table = table.replace("{BEGIN}", "{DASHES}BEGIN RSA PRIVATE KEY-----").replace("{DASHES}", "-----");
    check(&table.replace("{END}", "-----END RSA PRIVATE KEY-----"));
}

#[test]
fn finds_credentials_in_urls_and_connection_strings() {
    check(
        r#"
        postgres://app:«hunter2»@db:5432/app
        redis://:«‹a20›»@cache
        amqp://app:«p/ssw#rd9»@mq/vhost and mail me@example.com
        mysql://app:«p@ssw0rd»@db/app
        {"url":"https:\/\/bob:«swordfish»@host\/x"}
        https://«ghp_‹a36›»:x-oauth-basic@github.com/a/b
        https://x-access-token:«ghs_‹a36›»@github.com/a/b
        https://«‹h32›»@o1.ingest.sentry.io/2
        app:«hunter2»@tcp(db:3306)/app
        https://host/v1?user=bob&api_key=«‹h32›»&page=2
        https://host/cb?token=«‹a12›9»
        https://host/blob?sv=2024&sig=«‹a40›%3D»&sp=r
        https://host/o?X-Amz-Signature=«‹h64›»
        jdbc:postgresql://db/app?user=app&password=«swordfish»&ssl=true
        Server=db;Password=«Tr0ub4dor&3»;User Id=sa;
        Driver=x;Uid=sa;Pwd=«swordfish»;
        AccountName=a;AccountKey=«‹b86›==»;EndpointSuffix=core.windows.net
        host=db password=«swordfish» dbname=app
        postgres://user:password@localhost/db
        postgres://app:${DB_PASSWORD}@db and mysql://app:<password>@db and x://a:$PW@b
        http://localhost:8080/users/@me and https://host:443/?mail=a@b.c
        ssh://git@github.com:22/a/b and https://unpkg.com/@scope/pkg@1.2.3
        https://host/list?page_token=‹a32›&key=name
        "#,
    );
}

#[test]
fn finds_credentials_in_headers() {
    check(
        r#"
        Authorization: Bearer «‹h40›»
        authorization: Basic «‹L22›==»
        curl -H "Proxy-Authorization: Token «abc123def»" host
        {"Authorization": "Bearer «‹a32›»"}
        headers.set('Authorization', 'Bearer «‹a32›»')
        Authorization: «‹g1›»
        send Bearer «‹a32›» with it
        X-Api-Key: «‹a24›»
        PRIVATE-TOKEN: «‹a20›»
        Authorization: Bearer «supersecrettoken»
        Cookie: theme=dark; sid=«‹h32›»; csrf=«‹a22›»
        Set-Cookie: id=«‹a24›»; Path=/; Domain=app1.example.com; HttpOnly
        curl -b 'sid=«‹a24›»' host
        Authorization: Bearer $TOKEN
        Authorization: Bearer <token> or Bearer {access_token}
        Authorization: Bearer token is required
        Authorization: Basic authentication
        The bearer authentication-scheme-name is case-insensitive.
        Cookie: name=value; lang=en
        "#,
    );
}

#[test]
fn finds_credentials_in_command_lines() {
    check(
        r#"
        curl -s -u admin:«swordfish» https://host
        curl https://host \⏎  --user 'admin:«two words»'
        curl -H "X-Api-Key: «‹a24›»" -u bob:«hunter2» host
        curl -u «‹a32›»: https://host
        mysqldump -u root -p«swordfish» app
        mysql -p'«hunter 2»'
        docker login -u bob -p «swordfish» registry
        sshpass -p «hunter2» ssh -p 2222 host
        redis-cli -h cache -a «swordfish» ping
        sqlcmd -U sa -P «Hunter2!»
        tool --password «swordfish» --verbose
        tool --password «hunter2» run
        tool --token=«‹a24›» --api-key «‹h32›»
        PGPASSWORD=«swordfish» psql
        tool --password «swordfish» deploy --token «abcd1234efgh» now
        curl -su bob:«swordfish» host
        openssl rsa -passin pass:«hunter2»
        java -Ddb.password=«swordfish» -jar app.jar
        aws configure set aws_secret_access_key «‹b40›»
        CREATE USER app IDENTIFIED BY '«swordfish»';
        ALTER ROLE app WITH PASSWORD '«swordfish»';
        mysql -u root -p database
        mysql -P3306 --port 3306 && mkdir -pv /tmp/x
        docker run -p 8080:80 -u 1000:1000 image
        curl host⏎docker run -u root:wheel image
        echo "$PW" | docker login --password-stdin -u bob
        curl -u "$USER:$PASSWORD" host
        Pass --password when connecting, or see --token TOKEN
        "#,
    );
}

#[test]
fn finds_assignments_in_configuration() {
    check(
        r#"
        DB_PASSWORD=«hunter2»
        export SMTP_PASS="«correct horse battery staple»"
        JWT_SECRET=«super-secret-key» # rotate
        API_KEY_STAGING=«‹g1›»
        ALGOLIA_KEY=«‹h32›»
        A_PASSWORD=«Summer(2024)» B_PASSWORD=«abc.def» C_PASSWORD=«ADMIN_2024» D_PASSWORD='«$ecret99»'
        client_secret: «very-secret-value»
        db:⏎  password: «swordfish»⏎  port: 5432
        password: «123456»
        password: «Swordfish»
        DEPLOY_TOKEN=«swordfish»
        password: «kQzRmwXbTe»
        password: «pässwörd9»
        - name: DB_PASSWORD⏎  value: «swordfish»
        secret: >-⏎  «‹a32›»⏎next: 1
        {"password":"«sword\"fish»","user":"bob"}
        {\"client_secret\": \"«‹a16›»\"}
        {\\\"password\\\":\\\"«hunter2»\\\"}
        "USER=bob\nPASSWORD=«swordfish»\nPORT=1"
        [db]⏎password = «swordfish»⏎
        spring.datasource.password=«swordfish»
        <password>«swordfish»</password>
        <add key="ClearTextPassword" value="«swordfish»" />
        machine example.com login bob password «swordfish»
        machine example.com⏎  login bob⏎  password «swordfish»
        //registry.example.com/:_authToken=«‹g1›»
        _auth=«‹b26›==»
        {"auths":{"host":{"auth":"«‹b32›»"}}}
        ENV DB_PASSWORD «swordfish»
        PASSWORD=${PASSWORD:-«hunter2»}
        password: "«hunter2»
        "#,
    );
}

#[test]
fn finds_literals_in_code() {
    check(
        r#"
        const apiKey =⏎  '«‹a32›»';
        const PASSWORD: &str = "«swordfish»";
        var password string = "«swordfish»"
        char password[] = "«swordfish»";
        secret := "«‹h32›»"
        'password' => '«swordfish»',
        connect(user="bob", password="«swordfish»")
        os.environ["API_TOKEN"] = "«‹a20›»"
        SECRET_KEY = b"«‹p50›»"
        define('DB_PASSWORD', '«hunter2»');
        user.setPassword("«hunter2»");
        if password == "«hunter2»":
        "#,
    );
}

#[test]
fn finds_secrets_in_prose_and_markdown() {
    check(
        r"
        the password is «Tr0ub4dor&3»
        The password for the staging database is «hunter2», thanks.
        I changed the password to `«Summer2024!»`.
        log in as bob with password «hunter2» and retry
        my API key is «‹h32›».
        the password is '«swordfish»' and the wifi password is «20240817»
        password: «it's2good»
        (user: bob, password: «hunter2»)
        **Password:** «hunter2»
        Set `DB_PASSWORD=«swordfish»` first.
        | `DB_PASSWORD` | `«hunter2»` |
        数据库password=«hunter2»，然后重启
        password：«hunter2»。
        ",
    );
}

#[test]
fn leaves_identifiers_and_placeholders() {
    check(
        r#"
        commit ‹h40› and id ‹g1› and image@sha256:‹h64›
        "integrity": "sha512-‹b86›=="
        cache_key: ‹h40› and key: ‹g1› and GPG_KEY=‹h40›
        password_hash = "‹h64›" and API_KEY_ID=‹a20› and public_key: ‹b44›
        TOKEN=${TOKEN} SECRET=$SECRET PASSWORD=$(cat file) API_KEY=%API_KEY%
        token: ${{ secrets.GITHUB_TOKEN }}
        password: "{{ vault_password }}"
        API_KEY=<your-key> PASSWORD=xxxx SECRET=******** TOKEN=...
        API_KEY=your_api_key_here PASSWORD=changeme
        ghp_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx and sk-ant-your-key-goes-right-here
        OPENAI_API_KEY=sk-...
        PASSWORD=⏎USER=bob
        PASSWORD_FILE=/run/secrets/db PWD=/home/bob/src
        secretKey: redis-password
        {"registry-auth-token": "^5.0.2", "PWD": "\/home\/user\/Documents"}
        api_key = "OPENAI_API_KEY"
        password: [REDACTED:password]
        "#,
    );
}

#[test]
fn leaves_code_and_prose() {
    check(
        r#"
        password: String
        password: Option<String>, secret: &[u8], api_key: Uint8Array,
        def login(password: str, token: bytes = None):
        token = get_token()
        api_key=os.environ["X"]
        API_KEY=process.env.API_KEY
        connect(password=password, secret=args.secret, token=token2)
        self.password = hashed
        let key = CStr::from_ptr(name).to_bytes_with_nul();
        passwd = HTTPPasswordMgr()
        clientSecret: env.AUTH_AZURE_AD_B2C_SECRET,
        pub const D3D_TOKEN_END: D3DVSD_TOKENTYPE = 7;
        EC_KEY *d2i_ECPrivateKey(EC_KEY **out);
        token = 1*tchar
        Token.String: '#AB0909',
        "progressToken": "progress-1"
        docker run -v "$PWD":/home/groovy/scripts --secret id=npmrc
        socks5://<username>:<password>@proxy-host
        **Password security**: use a slow hash
        const password = req.body.password;
        max_tokens: 4096
        EOS_TOKEN=50256
        DB_PASSWORD=settings.db_password ROOT_PASSWORD=getpass()
        Rotate the secret ‹g1› for password ENG-1234 in password v2.3.1
        Secret: rotated
        Password: bcrypt
        params.passphrase = passphrase.as_CFTypeRef();
        id-token: write
        use_password: true
        token = "identifier"
        render_pass: shadow
        "password": "Enter your password"
        "password": "Passwort"
        url = "?password=" + input + "&x=1"
        Token: the thing that a lexer emits.
        Password: required for every account
        The password is stored as a hash, and the password is base64-encoded.
        The key is ‹h40› in the cache, and the token is expired.
        Use password Argon2id hashing with a secret 256-bit key.
        task-runner-configuration-for-the-build and risk_test_results_summary
        "#,
    );
}

#[test]
fn replaces_only_the_value() {
    assert_eq!(redact("é x://bob:hunter2@host é"), "é x://bob:[REDACTED:password]@host é");
}

#[test]
fn a_prefix_hides_a_secret_that_straddles_the_cut() {
    let text = assemble("see ghp_‹a36› and more", &mut Rng::with_seed(3)).text;
    assert_eq!(redact_prefix(&text, 6), "see [REDACTED:github-token]");
    assert_eq!(redact_prefix(&text, 4), "see ");
}

#[test]
fn a_prefix_leaves_the_rest_of_a_long_text() {
    let text = "PASSWORD=hunter2 and so on\n".repeat(10_000);
    assert!((2048..2100).contains(&redact_prefix(&text, 2048).len()));
}
