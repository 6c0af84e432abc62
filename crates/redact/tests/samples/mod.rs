//! Made-up secrets, assembled at run time so that nothing in the repository looks like a live key.
//!
//! In a template, `‹a36›` stands for 36 random characters of alphabet `a`, and `«` and `»`
//! enclose what has to be hidden.

use std::ops::Range;

use fastrand::Rng;

/// A kind and a template, which gives the published shape and not the looser one that the rules accept.
pub const VENDOR_TOKENS: &[(&str, &str)] = &[
    ("ctx-token", "ctxp_‹u43›"),
    ("ctx-token", "ctxi_‹u32›"),
    ("jwt", "eyJ‹u33›.eyJ‹u90›.‹u43›"),
    ("jwt", "eyJhbGciOi‹u400›.eyJ‹u300›.‹u342›"),
    ("age-key", "AGE-SECRET-KEY-1‹U58›"),
    ("private-key", "LS0tLS1CRUdJTiBQUklW‹b300›=="),
    ("private-key", "LS0tLS1CRUdJTiBFQyBQUklW‹b280›"),
    ("alibaba-key", "LTAI‹a20›"),
    ("aws-access-key", "AKIA‹U16›"),
    ("aws-access-key", "ASIA‹U16›"),
    ("aws-bedrock-key", "ABSK‹b128›"),
    ("azure-client-secret", "‹a3›8Q~‹u34›"),
    ("cloudflare-token", "cfut_‹a40›‹h8›"),
    ("cloudflare-token", "v1.0-‹h24›-‹h146›"),
    ("databricks-token", "dapi‹h32›-2"),
    ("deno-token", "ddp_‹a36›"),
    ("digitalocean-token", "dop_v1_‹h64›"),
    ("fly-token", "fo1_‹u43›"),
    ("fly-token", "fm2_‹b500›"),
    ("google-api-key", "AIzaSy‹u33›"),
    ("google-oauth-secret", "GOCSPX-‹u28›"),
    ("google-oauth-token", "ya29.‹u160›"),
    ("heroku-key", "HRKU-AA‹u58›"),
    ("netlify-token", "nfp_‹a36›"),
    ("openshift-token", "sha256~‹u43›"),
    ("planetscale-token", "pscale_pw_‹u43›"),
    ("pulumi-token", "pul-‹h40›"),
    ("render-key", "rnd_‹a32›"),
    ("scalingo-token", "tk-us-‹u48›"),
    ("supabase-key", "sbp_‹h40›"),
    ("supabase-key", "sb_secret_‹u22›_‹u8›"),
    ("tailscale-key", "tskey-auth-‹a12›-‹a32›"),
    ("terraform-token", "‹a14›.atlasv1.‹a67›"),
    ("vercel-token", "vcp_‹a56›"),
    ("1password-token", "ops_eyJ‹b600›"),
    ("doppler-token", "dp.pt.‹a43›"),
    ("doppler-token", "dp.st.dev.‹a43›"),
    ("vault-token", "hvs.‹u95›"),
    ("anthropic-key", "sk-ant-api03-‹u93›AA"),
    ("openrouter-key", "sk-or-v1-‹h64›"),
    ("openai-key", "sk-proj-‹u156›"),
    ("openai-key", "sk-‹a48›"),
    ("api-key", "sk-‹a22›"),
    ("elevenlabs-key", "sk_‹h48›"),
    ("groq-key", "gsk_‹a52›"),
    ("huggingface-token", "hf_‹L34›"),
    ("langsmith-key", "lsv2_pt_‹h32›_‹h10›"),
    ("nvidia-key", "nvapi-‹u64›"),
    ("perplexity-key", "pplx-‹a48›"),
    ("pinecone-key", "pcsk_‹a6›_‹a63›"),
    ("replicate-token", "r8_‹a37›"),
    ("tavily-key", "tvly-dev-‹a32›"),
    ("xai-key", "xai-‹a80›"),
    ("duffel-token", "duffel_live_‹u43›"),
    ("easypost-key", "EZAK‹a54›"),
    ("flutterwave-key", "FLWSECK-‹h32›-X"),
    ("ramp-secret", "ramp_sec_‹a48›"),
    ("shippo-token", "shippo_live_‹h40›"),
    ("shopify-token", "shpat_‹h32›"),
    ("square-token", "sq0atp-‹u22›"),
    ("square-token", "sq0csp-‹u43›"),
    ("stripe-key", "sk_live_‹a24›"),
    ("stripe-key", "rk_test_‹a99›"),
    ("webhook-secret", "whsec_‹a32›"),
    ("atlassian-token", "ATATT3x‹u176›=‹U8›"),
    ("bitbucket-token", "BBDC-‹b44›"),
    ("buildkite-token", "bkua_‹h40›"),
    ("circleci-token", "CCIPAT_‹a22›_‹h40›"),
    ("github-token", "ghp_‹a36›"),
    ("github-token", "ghs_‹a36›"),
    ("github-token", "github_pat_‹a22›_‹a59›"),
    ("gitlab-token", "glpat-‹u20›"),
    ("gitlab-token", "glpat-‹u40›.01.‹l9›"),
    ("gitlab-token", "glagent-‹u50›"),
    ("octopus-key", "API-‹U26›"),
    ("sonar-token", "sqco_‹a59›"),
    ("sonar-token", "squ_‹h40›"),
    ("sourcegraph-token", "sgp_‹h16›_‹h40›"),
    ("artifactory-token", "AKCp‹a69›"),
    ("clojars-token", "CLOJARS_‹h60›"),
    ("crates-io-token", "cio‹a32›"),
    ("docker-token", "dckr_pat_‹u27›"),
    ("npm-token", "npm_‹a36›"),
    ("nuget-key", "oy2‹l43›"),
    ("pypi-token", "pypi-AgEIcHlwaS5vcmc‹u150›"),
    ("rubygems-key", "rubygems_‹h48›"),
    ("brevo-key", "xkeysib-‹h64›-‹a16›"),
    ("discord-webhook", "https://discord.com/api/webhooks/«‹d18›/‹u68›»"),
    ("facebook-token", "EAAM‹a180›"),
    ("mailchimp-key", "‹h32›-us‹d2›"),
    ("mailgun-key", "key-‹h32›"),
    ("sendgrid-key", "SG.‹u22›.‹u43›"),
    ("slack-token", "xoxb-‹d12›-‹d13›-‹a24›"),
    ("slack-token", "xapp-1-‹U11›-‹d13›-‹h64›"),
    ("slack-webhook", "https://hooks.slack.com/services/«T‹U10›/B‹U10›/‹a24›»"),
    ("teams-webhook", "https://acme.webhook.office.com/webhookb2/«‹g1›@‹g1›/IncomingWebhook/‹h32›/‹g1›»"),
    ("telegram-token", "‹d10›:AA‹u33›"),
    ("twilio-key", "SK‹h32›"),
    ("dynatrace-token", "dt0c01.‹U24›.‹U64›"),
    ("grafana-token", "glsa_‹a32›_‹h8›"),
    ("grafana-token", "glc_eyJ‹b120›"),
    ("new-relic-key", "NRAK-‹U27›"),
    ("posthog-key", "phx_‹a43›"),
    ("rootly-key", "rootly_‹h64›"),
    ("sentry-token", "sntryu_‹h64›"),
    ("sentry-token", "sntrys_eyJ‹b150›_‹b43›"),
    ("adafruit-key", "aio_‹a28›"),
    ("adobe-secret", "p8e-‹a32›"),
    ("airtable-token", "pat‹a14›.‹h64›"),
    ("apify-token", "apify_api_‹a36›"),
    ("contentful-token", "CFPAT-‹u43›"),
    ("dropbox-token", "sl.u.‹u140›"),
    ("figma-token", "figd_‹u40›"),
    ("frameio-token", "fio-u-‹u64›"),
    ("hubspot-token", "pat-na1-‹g1›"),
    ("infracost-key", "ico-‹a32›"),
    ("linear-key", "lin_api_‹a40›"),
    ("mapbox-token", "sk.eyJ‹u60›.‹u22›"),
    ("notion-token", "ntn_‹d11›‹a35›"),
    ("notion-token", "secret_‹a43›"),
    ("postman-key", "PMAK-‹h24›-‹h34›"),
    ("prefect-key", "pnu_‹a36›"),
    ("readme-key", "rdme_‹l70›"),
    ("zoho-token", "1000.‹h32›.‹h32›"),
];

pub struct Sample {
    pub text: String,
    pub secrets: Vec<Range<usize>>,
}

/// The template with `«` and `»` around all of it, unless it has them.
pub fn marked(template: &str) -> String {
    if template.contains('«') { template.to_owned() } else { format!("«{template}»") }
}

pub fn assemble(template: &str, rng: &mut Rng) -> Sample {
    let mut sample = Sample { text: String::new(), secrets: Vec::new() };
    let mut start = 0;
    let mut rest = template.chars();
    while let Some(c) = rest.next() {
        match c {
            '«' => start = sample.text.len(),
            '»' => sample.secrets.push(start..sample.text.len()),
            '‹' => {
                let slot: String = rest.by_ref().take_while(|&c| c != '›').collect();
                let (alphabet, length) = slot.split_at(1);
                sample.text += &random(alphabet, length.parse().expect("a length"), rng);
            }
            _ => sample.text.push(c),
        }
    }
    sample
}

fn random(alphabet: &str, length: usize, rng: &mut Rng) -> String {
    const ALNUM: &str = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    let characters = match alphabet {
        "d" => ALNUM[..10].to_owned(),
        "h" => ALNUM[..16].to_owned(),
        "l" => ALNUM[..36].to_owned(),
        "U" => ALNUM[..36].to_uppercase(),
        "L" => ALNUM[10..].to_owned(),
        "a" => ALNUM.to_owned(),
        "b" => format!("{ALNUM}+/"),
        "u" => format!("{ALNUM}-_"),
        "p" => format!("{ALNUM}!@#$%^&*"),
        "g" => return [8, 4, 4, 4, 12].map(|digits| random("h", digits, rng)).join("-"),
        _ => panic!("no alphabet is called {alphabet}"),
    };
    (0..length).map(|_| char::from(characters.as_bytes()[rng.usize(..characters.len())])).collect()
}
