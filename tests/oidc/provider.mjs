// A real OpenID Connect provider, whose people and ID tokens a test can change.

import { generateKeyPairSync, sign } from "node:crypto";
import { createRequire } from "node:module";
import { listen } from "./deployment.mjs";

const { default: Provider } = await import(createRequire(`${process.env.OIDC_LAB}/`).resolve("oidc-provider"));

// It has characters that must be escaped on the way to the provider.
export const CLIENT_SECRET = "a secret+with:signs/and%more";

export const newKey = () => generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey;

/** `clients` maps each client's id to its redirect and any other metadata. */
export async function startProvider(clients) {
  const { server, url } = await listen();
  const key = newKey();
  const curve = generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey;
  const state = { url, key, people: new Map(), forge: null, close: () => server.close() };
  const provider = new Provider(url, {
    clients: Object.entries(clients).map(([client_id, metadata]) => ({ client_id, ...metadata })),
    jwks: { keys: [{ ...key.export({ format: "jwk" }), kid: "rsa" }, { ...curve.export({ format: "jwk" }), kid: "ec" }] },
    claims: { email: ["email", "email_verified"], profile: ["name"] },
    cookies: { keys: ["for the test"] },
    pkce: { required: () => true },
    ttl: { AccessToken: 60, Grant: 600, IdToken: 60, Interaction: 600, Session: 600 },
    findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, ...state.people.get(sub) }) }),
  });
  provider.use(async (context, next) => {
    await next();
    if (state.forge && context.body?.id_token) {
      const [header, claims] = context.body.id_token.split(".", 2).map((part) => JSON.parse(Buffer.from(part, "base64url")));
      context.body.id_token = state.forge(header, claims);
    }
  });
  server.on("request", provider.callback());
  return state;
}

/** `signer` is an RSA key, or a function from the signed text to its signature. */
export function jwt(header, claims, signer) {
  const text = [header, claims].map((part) => Buffer.from(JSON.stringify(part)).toString("base64url")).join(".");
  const signature = typeof signer === "function" ? signer(text) : sign("sha256", Buffer.from(text), signer);
  return `${text}.${signature.toString("base64url")}`;
}
