// Swaps in the server's own rendering of the results. Without it, the form and links still work.
const form = document.querySelector("form");
const box = form.elements.q;
const status = document.getElementById("status");
let results = document.getElementById("results");
let request;
let timer;
let typing = false; // A run of keystrokes is one entry in the history.

function cancel() {
  clearTimeout(timer);
  request?.abort(); // An answer that comes late must not replace a newer one.
}

async function show(search) {
  cancel();
  const { signal } = (request = new AbortController());
  try {
    const response = await fetch(`${search || "?"}&fragment=1`, { signal });
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    if (signal.aborted) return false;
    const fresh = page.getElementById("results");
    status.textContent = page.getElementById("status").textContent;
    document.title = page.title;
    results.replaceWith(fresh);
    results = fresh;
    return true;
  } catch {
    if (!signal.aborted) {
      status.textContent = "The search did not answer. Try again.";
      results.replaceChildren();
    }
    return false;
  }
}

function go(search, replace) {
  if (search !== location.search) history[replace ? "replaceState" : "pushState"](null, "", search);
  return show(search);
}

function typed() {
  return `?${new URLSearchParams(new FormData(form))}`;
}

function readAddress() {
  box.value = new URLSearchParams(location.search).get("q") ?? "";
  typing = false;
}

box.addEventListener("input", () => {
  cancel();
  timer = setTimeout(() => {
    go(typed(), typing);
    typing = true;
  }, 100);
});

form.addEventListener("submit", (event) => {
  event.preventDefault();
  go(typed(), typing);
  typing = false;
});

document.addEventListener("click", async (event) => {
  const link = event.target.closest("a[data-search]");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  const shown = go(link.search, false);
  readAddress();
  if (!(await shown)) return;
  const same = link.id && document.getElementById(link.id);
  (same || results).focus({ preventScroll: !same });
  if (!same) scrollTo(0, 0);
});

addEventListener("popstate", () => {
  readAddress();
  show(location.search);
});

// The arrows move between the box and the hits, and "/" returns to the box.
document.addEventListener("keydown", (event) => {
  if (event.isComposing || event.ctrlKey || event.metaKey || event.altKey) return;
  const stops = [box, ...results.querySelectorAll("h2 a")];
  const at = stops.indexOf(document.activeElement);
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const next = event.key === "/" && at !== 0 ? box : at >= 0 && stops[at + step];
  if (next) {
    event.preventDefault();
    next.focus();
  }
});
