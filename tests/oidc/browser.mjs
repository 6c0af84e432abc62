// Enough of a browser: cookies, redirects and forms.

export class Browser {
  cookies = new Map();

  /** Follows redirects, but stops short of an address that includes `stopAt`. */
  async open(url, { form, stopAt } = {}) {
    const { origin } = new URL(url);
    const jar = this.cookies.get(origin) ?? this.cookies.set(origin, new Map()).get(origin);
    const headers = { cookie: [...jar].map((pair) => pair.join("=")).join("; "), ...(form && { origin }) };
    const reply = await fetch(url, { redirect: "manual", headers, ...(form && { method: "POST", body: new URLSearchParams(form) }) });
    for (const line of reply.headers.getSetCookie()) jar.set(...line.match(/^([^=]+)=([^;]*)/).slice(1));
    const text = await reply.text();
    if (!reply.headers.has("location")) return { url, status: reply.status, text };
    const next = new URL(reply.headers.get("location"), url).href;
    return stopAt && next.includes(stopAt) ? { url: next } : this.open(next, { stopAt });
  }

  /** Opens `url`, and answers the provider's questions as `subject`. */
  async signIn(url, subject, stopAt) {
    let page = await this.open(url, { stopAt });
    while (page.url.includes("/interaction/")) {
      const prompt = page.text.match(/name="prompt" value="(\w+)"/)[1];
      page = await this.open(page.url, { form: { prompt, login: subject, password: "any" }, stopAt });
    }
    return page;
  }
}
