// What needs a script: copying, search as you type, and a few keys. Every view works without it.

const TYPING_PAUSE_MS = 40;
const COPIED_FOR_MS = 2000;

/** @param {HTMLButtonElement} button */
function copyOnClick(button) {
  const text = button.nextElementSibling;
  const word = button.firstChild;
  if (!text || !word) return;
  button.hidden = false;
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(text.textContent ?? "");
      word.textContent = "Copied";
    } catch {
      // A page that is served over plain HTTP has no clipboard.
      getSelection()?.selectAllChildren(text);
      word.textContent = "Selected";
    }
    setTimeout(() => (word.textContent = "Copy"), COPIED_FOR_MS);
  });
}

/**
 * @param {HTMLFormElement} form
 * @param {HTMLInputElement} box
 * @param {Element} results
 * @param {Element} status
 */
function searchAsYouType(form, box, results, status) {
  let asking = new AbortController();
  /** Settles once the results are those of what has been typed. */
  let shown = Promise.resolve();
  /** @returns {HTMLAnchorElement[]} */
  const hits = () => [...results.querySelectorAll("a")].filter((link) => link.matches(".row-title"));

  /** @param {AbortSignal} signal */
  async function show(signal) {
    await new Promise((resume) => setTimeout(resume, TYPING_PAUSE_MS));
    const fields = [...new FormData(form)].map(([name, value]) => [name, String(value)]);
    const query = new URLSearchParams(fields.filter(([, value]) => value));
    try {
      const reply = await fetch(`?${query}&alone=1`, { signal, redirect: "error" });
      const page = new DOMParser().parseFromString(await reply.text(), "text/html");
      results.replaceChildren(...(page.querySelector("main") ?? page.body).childNodes);
      status.textContent = results.querySelector("[data-summary]")?.textContent ?? "";
      history.replaceState(null, "", `?${query}`);
    } catch {
      if (signal.aborted) return;
      status.textContent = "The search got no answer. Reload the page to see why.";
      results.replaceChildren(status.textContent);
    }
  }

  form.addEventListener("input", () => {
    asking.abort();
    asking = new AbortController();
    shown = show(asking.signal);
  });

  document.addEventListener("keydown", async (event) => {
    const isInResults = event.target instanceof Node && results.contains(event.target);
    if (event.isComposing || (event.target !== box && !isInResults)) return;
    if (event.key === "Escape" && isInResults) box.focus();
    if (!["ArrowDown", "ArrowUp"].includes(event.key) && (event.key !== "Enter" || isInResults)) return;
    event.preventDefault();
    await shown;
    if (event.key === "Enter") return hits()[0]?.click();
    const stops = [box, ...hits()];
    const at = stops.findIndex((stop) => stop === document.activeElement);
    stops[at + (event.key === "ArrowDown" ? 1 : -1)]?.focus();
  });

  box.setSelectionRange(box.value.length, box.value.length);
}

/**
 * @param {HTMLFormElement} form
 * @param {HTMLTextAreaElement} text
 */
function guardEdits(form, text) {
  let isSaving = false;
  form.addEventListener("submit", () => (isSaving = true));
  addEventListener("beforeunload", (event) => {
    const isUnsaved = text.value !== text.defaultValue || "unsaved" in form.dataset;
    if (isUnsaved && !isSaving) event.preventDefault();
  });
  addEventListener("keydown", (event) => {
    if (event.key !== "s" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    form.requestSubmit();
  });
}

for (const button of document.querySelectorAll("button")) {
  if ("copy" in button.dataset) copyOnClick(button);
}

const box = document.querySelector("input[type=search]");
const results = document.querySelector("[data-results]");
const status = document.querySelector("[data-status]");
if (box instanceof HTMLInputElement && box.form && results && status) {
  searchAsYouType(box.form, box, results, status);
}

const text = document.querySelector("[data-editor] textarea");
if (text instanceof HTMLTextAreaElement && text.form) guardEdits(text.form, text);

addEventListener("keydown", (event) => {
  const isTyping = event.target instanceof Element && event.target.matches("input, textarea, select");
  if (event.key === "Escape") document.querySelector(".confirm[open]")?.removeAttribute("open");
  if (event.key !== "/" || isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
  const link = document.querySelector("[data-search-link]");
  if (!(link instanceof HTMLElement)) return;
  event.preventDefault();
  if (box instanceof HTMLInputElement) {
    box.focus();
    box.select();
  } else {
    link.click();
  }
});
