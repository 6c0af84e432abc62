//! Which of the project's files may be opened, and are worth it. Paths are relative to the project and use `/`.

const SECRET_FOLDERS: &str = ".ssh .aws .azure .gnupg .kube .docker .secrets secrets credentials";
const SECRET_NAMES: &str = ".npmrc .yarnrc.yml .pypirc .netrc _netrc .pgpass .my.cnf .htpasswd .dockercfg \
    .s3cfg .boto .vault-token .vault_pass .dev.vars .flaskenv kubeconfig auth.json token.json";
const SECRET_STARTS: &str = ".env id_rsa id_dsa id_ecdsa id_ed25519 ssh_host_ .secret";
/// Found anywhere after the first dot, so that `server.key.bak` counts.
const SECRET_EXTENSIONS: &str = "env pem key p8 p12 pfx pkcs12 ppk jks keystore keytab kdbx gpg pgp asc ovpn \
    tfvars tfstate kubeconfig secret secrets";
/// In the name of a data file, these mean that it holds secrets. In a program's they do not.
const SECRET_WORDS: &str = "secret password service-account service_account serviceaccount adminsdk";
const DATA_EXTENSIONS: &str = "json yaml yml toml ini cfg conf properties txt xml csv";

/// Git's, ours, and other people's code.
const FOREIGN_FOLDERS: &str = ".git .contexo .ctxfile node_modules .venv __pycache__";
/// These are often build products or dependencies, so they are not searched. Work in them still counts.
const DULL_FOLDERS: &str = "target dist build out coverage vendor venv third_party";
const GENERATED_ENDINGS: &str =
    ".lock -lock.json -lock.yaml .lockb go.sum .min.js .min.css .map .svg .log .snap";

pub fn lists(words: &str, word: &str) -> bool {
    words.split(' ').any(|listed| listed == word)
}

/// The folder and the name.
pub fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

/// The file may hold keys or credentials, and is never opened.
pub fn is_secret(path: &str) -> bool {
    let path = path.to_lowercase();
    let (folder, name) = split(&path);
    let is_data = name.rsplit_once('.').is_none_or(|(_, extension)| lists(DATA_EXTENSIONS, extension));
    folder.split('/').any(|folder| lists(SECRET_FOLDERS, folder) || folder.starts_with(".env"))
        || lists(SECRET_NAMES, name)
        || name.contains("credential")
        || SECRET_STARTS.split(' ').any(|start| name.starts_with(start))
        || name.split('.').skip(1).any(|extension| lists(SECRET_EXTENSIONS, extension))
        || (is_data && SECRET_WORDS.split(' ').any(|word| name.contains(word)))
}

/// The file could be worth showing.
pub fn is_eligible(path: &str) -> bool {
    let lower = path.to_lowercase();
    let is_plain = |name| !matches!(name, "" | "." | "..") && !lists(FOREIGN_FOLDERS, name);
    lower.split(['/', '\\']).all(is_plain)
        && !GENERATED_ENDINGS.split(' ').any(|ending| lower.ends_with(ending))
        && !is_secret(path)
}

/// A search for files passes over a file or folder of this name.
pub fn is_dull(name: &str) -> bool {
    name.starts_with('.') || lists(DULL_FOLDERS, name) || lists(FOREIGN_FOLDERS, name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn knows_files_that_hold_secrets() {
        let secret = ".env .ENV.local .envrc api/.env.example prod.env tls/server.key server.key.bak cert.PEM \
            id_ed25519.pub .npmrc .git-credentials aws_credentials.csv config/secrets.yml client_secret_1.json \
            .ssh/config secrets/db infra/prod.tfvars terraform.tfstate.backup gcp-service-account.json";
        for path in secret.split(' ') {
            assert!(is_secret(path) && !is_eligible(path), "{path}");
        }
        for path in "src/env.rs src/secret.rs keyboard.ts docs/environment.md reset_password.py".split(' ') {
            assert!(is_eligible(path), "{path}");
        }
    }

    #[test]
    fn passes_over_paths_that_are_not_the_projects_own_work() {
        for path in "../x /etc/passwd a/../../x a\\..\\x .git/config .contexo/wiki/a.md Cargo.lock".split(' ')
        {
            assert!(!is_eligible(path), "{path}");
        }
    }
}
