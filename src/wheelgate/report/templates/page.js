// The switches, the links and the keys.

// What the reader chose. Until they choose a theme, it follows the system's.
const chosen = { theme: history.state?.theme, layout: history.state?.layout };
const dark = matchMedia("(prefers-color-scheme: dark)");

function applyChoices() {
  root.dataset.theme = chosen.theme ?? (dark.matches ? "dark" : "light");
  root.dataset.layout = chosen.layout ?? "unified";
  if (chosen.layout === "split" && !document.querySelector(".twin")) addTwins();
  for (const button of all("[data-set]")) button.ariaPressed = button.value === root.dataset[button.dataset.set];
}

// Side by side, an unchanged line is shown twice. Copying it on demand keeps the file small.
function addTwins() {
  for (const row of all(".same")) {
    const twin = row.cloneNode(true);
    twin.removeAttribute("id");
    twin.classList.add("twin");
    twin.setAttribute("aria-hidden", "true");
    row.after(twin);
  }
}

function choose({ dataset, value }) {
  chosen[dataset.set] = value;
  applyChoices();
}

function step(direction) {
  const shown = files.filter((file) => !file.hidden);
  const current = shown.indexOf(document.activeElement.closest(".file"));
  const next = current < 0 ? shown.find((file) => file.getBoundingClientRect().bottom > 60) : shown[current + direction];
  if (!next) return;
  focusOn(next);
  scrollToSettled(next.querySelector(".wanted") ?? next);
  chooseHome(next);
}

const treeLinks = new Map(all("#tree li > a").map((link) => [link.hash.slice(1), link]));

// The tree follows the file that is passing under the toolbar.
function markInTree({ target, isIntersecting }) {
  const link = treeLinks.get(target.id);
  const nav = link.closest("nav");
  const offset = topOf(link) - topOf(nav);
  link.ariaCurrent = isIntersecting ? "true" : null;
  if (isIntersecting && link.checkVisibility() && (offset < 0 || offset > nav.clientHeight - 30)) {
    nav.scrollTop += offset - nav.clientHeight / 2;
  }
}

function toggleAll(button) {
  const open = button.textContent === "Expand all";
  for (const fold of all(".file, .rule")) fold.open = open;
  button.textContent = open ? "Collapse all" : "Expand all";
}

async function copyWaivers(button) {
  const snippet = button.nextElementSibling;
  getSelection().selectAllChildren(snippet);
  // Where the browser refuses, the text is at least selected.
  button.textContent = await (navigator.clipboard?.writeText(snippet.innerText).then(() => "Copied", () => "Selected") ?? "Selected");
  setTimeout(() => (button.textContent = "Copy"), 1500);
}

function follow(link, event) {
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  // Safari does not focus a link that is clicked.
  focusOn(link);
  saveView();
  const query = link.dataset.filter;
  if (query || link.hash === location.hash) history.pushState(null, "");
  else location.hash = link.hash;
  if (query) {
    filter.value = query;
    applyFilter();
  }
  if (link.matches(".more")) for (const cause of all(".shared-cause:not([hidden])")) cause.open = true;
  reveal(!query ? link.hash : link.closest("#changes") ? "#changes" : "#findings");
  saveView();
}

// A file's heading may be stuck far below the file's start, and folding the tree changes the width of every line.
function toggle(summary, event) {
  event.preventDefault();
  const fold = summary.parentNode;
  const isBeside = fold.id === "tree" && topOf(summary) > topOf(document.querySelector(".files")) + 20;
  keepInPlace(isBeside ? beingRead() : summary, () => (fold.open = !fold.open));
  chooseHome(summary);
}

document.addEventListener("click", (event) => {
  const control = event.target.closest("a, button, :is(.file, #tree) > summary");
  if (control?.hash) follow(control, event);
  else if (control?.matches("summary")) toggle(control, event);
  else if (control?.dataset.set === "layout") keepInPlace(beingRead(), () => choose(control));
  else if (control?.dataset.set) choose(control);
  else if (control?.id === "collapse") keepInPlace(beingRead(), () => toggleAll(control));
  else if (control?.matches(".snippet button")) copyWaivers(control);
  else if (event.target.closest(".file, .finding")) chooseHome(event.target);
  saveViewSoon();
});

document.addEventListener("pointerdown", ({ target }) => {
  const row = target.closest(".run > div");
  if (row) root.dataset.side = row.matches(".add, .twin") ? "new" : "old";
});

document.addEventListener("keydown", (event) => {
  if (!filter || event.ctrlKey || event.metaKey || event.altKey) return;
  const keys =
    event.target === filter
      ? { Enter: () => step(1) }
      : { "/": () => filter.focus({ preventScroll: topOf(toolbar) <= 0 }), j: () => step(1), k: () => step(-1) };
  if (!Object.hasOwn(keys, event.key)) return;
  event.preventDefault();
  keys[event.key]();
});

const spy = new IntersectionObserver((changes) => changes.forEach(markInTree), { rootMargin: "-8% 0px -92%" });
for (const file of files) spy.observe(file);

dark.addEventListener("change", applyChoices);
filter?.addEventListener("input", () => {
  filterInPlace();
  saveViewSoon();
});
addEventListener("scroll", saveViewSoon);
addEventListener("focusin", saveViewSoon);
addEventListener("beforeunload", saveView);
addEventListener("popstate", () => restoreView(history.state));

history.scrollRestoration = "manual";
applyChoices();
if (matchMedia("(max-width: 860px)").matches) document.getElementById("tree")?.removeAttribute("open");
restoreView(history.state);
