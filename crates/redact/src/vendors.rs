//! The token formats that are recognised wherever they appear.
//!
//! Where two rows match at one position, the earlier row wins. Keys that are meant to be
//! public, such as Stripe's `pk_live_`, are left out. A token with no fixed part is found only
//! by its context. Each kind has a sample in `tests/samples/mod.rs`.

use crate::format::Layout::{Address, Dotted, Infix, Prefix};
use crate::format::Length::{AtLeast, Exactly, Random};
use crate::format::{ALNUM, Alphabet, BASE64, BASE64URL, DIGITS, Format, HEX, Layout, Length, UPPER};

const DOTTED: Alphabet = BASE64URL.and(".");
const PATH: Alphabet = BASE64URL.and("/");
const AZURE: Alphabet = DOTTED.and("~");

/// `SK` and the first hexadecimal digit, since an anchor takes three bytes.
const TWILIO: &[&str] = &[
    "SK0", "SK1", "SK2", "SK3", "SK4", "SK5", "SK6", "SK7", "SK8", "SK9", "SKa", "SKb", "SKc", "SKd", "SKe",
    "SKf",
];

const fn row(
    kind: &'static str,
    needles: &'static [&'static str],
    alphabet: Alphabet,
    length: Length,
) -> Format {
    Format { kind, needles, alphabet, length, layout: Prefix }
}

impl Format {
    const fn with(self, layout: Layout) -> Self {
        Self { layout, ..self }
    }
}

pub static FORMATS: &[Format] = &[
    // ctx and open standards
    row("ctx-token", &["ctxp_", "ctxi_", "ctxm_"], BASE64URL, AtLeast(32)),
    row("jwt", &["eyJ"], DOTTED, AtLeast(24)).with(Dotted(3)),
    row("jwt", &["eyJhbGciOi", "eyJ0eXAiOi", "eyJraWQiOi", "eyJ4NWMiOl"], DOTTED, AtLeast(200)),
    row("age-key", &["AGE-SECRET-KEY-1"], UPPER, AtLeast(50)),
    // PKCS #8, RSA, EC and OpenSSH key blocks in base64, as a kubeconfig holds them.
    row("private-key", &["LS0tLS1CRUdJTiBQUklW", "LS0tLS1CRUdJTiBSU0EgUFJJ"], BASE64, AtLeast(60)),
    row("private-key", &["LS0tLS1CRUdJTiBFQyBQUklW", "LS0tLS1CRUdJTiBPUEVOU1NI"], BASE64, AtLeast(60)),
    // Cloud, hosting and databases
    row("alibaba-key", &["LTAI"], ALNUM, Random(17)),
    row("aws-access-key", &["AKIA", "ASIA", "ABIA", "ACCA"], UPPER, Exactly(16)),
    row("aws-bedrock-key", &["ABSK", "bedrock-api-key-"], BASE64, AtLeast(100)),
    row("azure-client-secret", &["7Q~", "8Q~"], AZURE, AtLeast(31)).with(Infix(AZURE, 3, 3)),
    row("cloudflare-token", &["cfut_", "cfat_", "cfk_"], ALNUM, AtLeast(40)),
    row("cloudflare-token", &["v1.0-"], HEX.and("-"), AtLeast(160)),
    row("databricks-token", &["dapi"], HEX.and("-"), AtLeast(32)),
    row("deno-token", &["ddp_", "ddw_"], ALNUM, Exactly(36)),
    row("digitalocean-token", &["dop_v1_", "doo_v1_", "dor_v1_"], HEX, AtLeast(40)),
    row("fly-token", &["fo1_"], BASE64URL, AtLeast(40)),
    row("fly-token", &["fm1a_", "fm1r_", "fm2_"], BASE64.and("-_"), AtLeast(100)),
    row("google-api-key", &["AIza"], BASE64URL, AtLeast(30)),
    row("google-oauth-secret", &["GOCSPX-"], BASE64URL, AtLeast(20)),
    row("google-oauth-token", &["ya29."], DOTTED, AtLeast(20)),
    row("heroku-key", &["HRKU-"], BASE64URL, AtLeast(32)),
    row("netlify-token", &["nfp_"], ALNUM, AtLeast(36)),
    row("openshift-token", &["sha256~"], BASE64URL, Exactly(43)),
    row("planetscale-token", &["pscale_tkn_", "pscale_oauth_", "pscale_pw_"], DOTTED, AtLeast(32)),
    row("pulumi-token", &["pul-"], HEX, Exactly(40)),
    row("render-key", &["rnd_"], ALNUM, Random(24)),
    row("scalingo-token", &["tk-us-"], BASE64URL, AtLeast(40)),
    row("supabase-key", &["sbp_", "sb_secret_"], BASE64URL, AtLeast(30)),
    row("tailscale-key", &["tskey-"], BASE64URL, AtLeast(20)),
    row("terraform-token", &[".atlasv1."], BASE64URL, AtLeast(50)).with(Infix(ALNUM, 14, 14)),
    row("vercel-token", &["vcp_"], ALNUM, AtLeast(24)),
    // Secret stores
    row("1password-token", &["ops_eyJ"], BASE64.and("-_"), AtLeast(100)),
    row("doppler-token", &["dp.pt.", "dp.st.", "dp.ct.", "dp.sa."], DOTTED, AtLeast(40)),
    row("vault-token", &["hvs.", "hvb."], BASE64URL, Random(24)),
    // AI
    row("anthropic-key", &["sk-ant-"], BASE64URL, AtLeast(20)),
    row("openrouter-key", &["sk-or-v1-"], HEX, AtLeast(32)),
    row("openai-key", &["sk-proj-", "sk-svcacct-", "sk-admin-"], BASE64URL, AtLeast(20)),
    // OpenAI's first format, which many compatible services copy.
    row("openai-key", &["sk-"], ALNUM, AtLeast(32)),
    row("api-key", &["sk-"], BASE64URL, Random(20)),
    row("elevenlabs-key", &["sk_"], HEX, Exactly(48)),
    row("groq-key", &["gsk_"], ALNUM, AtLeast(40)),
    row("huggingface-token", &["hf_", "api_org_"], ALNUM, AtLeast(30)),
    row("langsmith-key", &["lsv2_pt_", "lsv2_sk_"], HEX.and("_"), AtLeast(32)),
    row("nvidia-key", &["nvapi-"], BASE64URL, AtLeast(40)),
    row("perplexity-key", &["pplx-"], ALNUM, AtLeast(40)),
    row("pinecone-key", &["pcsk_"], ALNUM.and("_"), AtLeast(40)),
    row("replicate-token", &["r8_"], BASE64URL, Exactly(37)),
    row("tavily-key", &["tvly-"], BASE64URL, AtLeast(24)),
    row("xai-key", &["xai-"], ALNUM.and("_"), AtLeast(60)),
    // Payments and commerce
    row("duffel-token", &["duffel_live_", "duffel_test_"], BASE64URL, AtLeast(40)),
    row("easypost-key", &["EZAK", "EZTK"], ALNUM, Exactly(54)),
    row("flutterwave-key", &["FLWSECK-", "FLWSECK_TEST-"], ALNUM.and("-"), AtLeast(12)),
    row("ramp-secret", &["ramp_sec_"], ALNUM, AtLeast(40)),
    row("shippo-token", &["shippo_live_", "shippo_test_"], HEX, AtLeast(40)),
    row("shopify-token", &["shpat_", "shpca_", "shppa_", "shpss_"], HEX, AtLeast(32)),
    row("square-token", &["sq0atp-", "sq0csp-"], BASE64URL, AtLeast(22)),
    row("stripe-key", &["sk_live_", "sk_test_", "rk_live_", "rk_test_"], ALNUM, AtLeast(16)),
    row("webhook-secret", &["whsec_"], BASE64, AtLeast(24)),
    // Code hosting and CI
    row("atlassian-token", &["ATATT", "ATCTT"], BASE64.and("-_"), AtLeast(60)),
    row("bitbucket-token", &["BBDC-"], BASE64.and("-_"), AtLeast(40)),
    row("buildkite-token", &["bkua_"], ALNUM, AtLeast(40)),
    row("circleci-token", &["CCIPAT_"], ALNUM.and("_"), AtLeast(40)),
    row("github-token", &["ghp_", "gho_", "ghu_", "ghs_", "ghr_"], ALNUM, AtLeast(20)),
    row("github-token", &["github_pat_"], ALNUM.and("_"), AtLeast(22)),
    row("gitlab-token", &["glpat-", "gldt-", "glrt-", "glptt-", "gloas-", "glcbt-"], DOTTED, AtLeast(20)),
    row(
        "gitlab-token",
        &["glft-", "glffct-", "glimt-", "glagent-", "glsoat-", "GR1348941"],
        DOTTED,
        AtLeast(20),
    ),
    row("octopus-key", &["API-"], UPPER, Exactly(26)),
    row("sonar-token", &["sqco_", "squ_", "sqp_", "sqa_"], ALNUM, AtLeast(40)),
    row("sourcegraph-token", &["sgp_"], ALNUM.and("_"), AtLeast(40)),
    // Package registries
    row("artifactory-token", &["AKCp", "cmVmdGtu"], ALNUM, AtLeast(56)),
    row("clojars-token", &["CLOJARS_"], ALNUM, AtLeast(60)),
    row("crates-io-token", &["cio"], ALNUM, Exactly(32)),
    row("docker-token", &["dckr_pat_", "dckr_oat_"], BASE64URL, AtLeast(24)),
    row("npm-token", &["npm_"], ALNUM, AtLeast(32)),
    row("nuget-key", &["oy2"], ALNUM, Exactly(43)),
    row("pypi-token", &["pypi-AgE"], BASE64URL, AtLeast(50)),
    row("rubygems-key", &["rubygems_"], HEX, AtLeast(48)),
    // Chat and mail
    row("brevo-key", &["xkeysib-"], BASE64URL, AtLeast(64)),
    row("discord-webhook", &["discord.com/api/webhooks/", "discordapp.com/api/webhooks/"], PATH, AtLeast(40))
        .with(Address),
    row("facebook-token", &["EAAM", "EAAC"], ALNUM, Random(100)),
    row("mailchimp-key", &["-us"], DIGITS, AtLeast(1)).with(Infix(HEX, 32, 32)),
    row("mailgun-key", &["key-"], HEX, Exactly(32)),
    row("sendgrid-key", &["SG."], DOTTED, AtLeast(50)).with(Dotted(2)),
    row(
        "slack-token",
        &["xoxb-", "xoxp-", "xoxa-", "xoxr-", "xoxs-", "xoxe-", "xapp-"],
        ALNUM.and("-"),
        AtLeast(16),
    ),
    row(
        "slack-webhook",
        &["hooks.slack.com/services/", "hooks.slack.com/workflows/", "hooks.slack.com/triggers/"],
        PATH,
        AtLeast(24),
    )
    .with(Address),
    row("teams-webhook", &["office.com/webhookb2/", "office.com/webhook/"], PATH.and("@"), AtLeast(60))
        .with(Address),
    row("telegram-token", &[":AA"], BASE64URL, AtLeast(32)).with(Infix(DIGITS, 8, 12)),
    row("twilio-key", TWILIO, HEX, Exactly(31)),
    // Monitoring
    row("dynatrace-token", &["dt0c01."], DOTTED, AtLeast(80)),
    row("grafana-token", &["glsa_", "glc_", "eyJrIjoi"], BASE64.and("_"), AtLeast(32)),
    row("new-relic-key", &["NRAK-", "NRII-", "NRIQ-"], BASE64URL, AtLeast(25)),
    row("posthog-key", &["phx_"], ALNUM.and("_"), AtLeast(40)),
    row("rootly-key", &["rootly_"], HEX, AtLeast(64)),
    row("sentry-token", &["sntrys_", "sntryu_"], BASE64.and("_"), AtLeast(60)),
    // Other services
    row("adafruit-key", &["aio_"], ALNUM, Exactly(28)),
    row("adobe-secret", &["p8e-"], ALNUM, Exactly(32)),
    row("airtable-token", &["pat"], ALNUM.and("."), Exactly(79)).with(Dotted(2)),
    row("apify-token", &["apify_api_"], ALNUM, AtLeast(32)),
    row("contentful-token", &["CFPAT-"], BASE64URL, AtLeast(40)),
    row("dropbox-token", &["sl."], DOTTED, AtLeast(130)),
    row("figma-token", &["figd_", "figp_"], BASE64URL, AtLeast(40)),
    row("frameio-token", &["fio-u-"], BASE64URL, AtLeast(60)),
    row("hubspot-token", &["pat-na1-", "pat-eu1-"], HEX.and("-"), AtLeast(36)),
    row("infracost-key", &["ico-"], ALNUM, Exactly(32)),
    row("linear-key", &["lin_api_"], ALNUM, AtLeast(32)),
    row("mapbox-token", &["sk.eyJ"], DOTTED, AtLeast(60)),
    row("notion-token", &["ntn_"], ALNUM, AtLeast(40)),
    row("notion-token", &["secret_"], ALNUM, Exactly(43)),
    row("postman-key", &["PMAK-"], HEX.and("-"), AtLeast(50)),
    row("prefect-key", &["pnu_"], ALNUM, Exactly(36)),
    row("readme-key", &["rdme_"], ALNUM, AtLeast(60)),
    row("zoho-token", &["1000."], HEX.and("."), Exactly(65)).with(Dotted(2)),
];

#[cfg(test)]
#[path = "../tests/samples/mod.rs"]
mod samples;

#[cfg(test)]
mod tests {
    use super::samples::{VENDOR_TOKENS, assemble, marked};
    use super::*;

    #[test]
    fn every_row_matches_a_sample_of_its_kind() {
        let mut rng = fastrand::Rng::with_seed(1);
        for format in FORMATS {
            let mut templates = VENDOR_TOKENS.iter().filter(|(kind, _)| *kind == format.kind);
            let is_matched = templates.any(|(_, template)| {
                let sample = assemble(&marked(template), &mut rng);
                format.needles.iter().any(|needle| {
                    let found = sample
                        .text
                        .find(needle)
                        .and_then(|at| format.find(sample.text.as_bytes(), at, needle));
                    found.is_some_and(|finding| sample.secrets == [finding.range])
                })
            });
            assert!(is_matched, "{} with {:?}", format.kind, format.needles);
        }
    }
}
