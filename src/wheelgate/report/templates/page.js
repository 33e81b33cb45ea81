// The page can be read whole without this. It adds the switches, the filter and the keys.
"use strict";

const root = document.documentElement;
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const files = all(".file");
const links = new Map(all("nav li > a").map((link) => [link.hash.slice(1), link]));
const filter = document.getElementById("filter");

function set(name, value) {
  if (value === "split" && !document.querySelector(".twin")) addTwins();
  root.dataset[name] = value;
  for (const button of all(`[data-set="${name}"]`)) button.setAttribute("aria-pressed", button.value === value);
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

function applyFilter() {
  const words = filter.value.toLowerCase().split(/\s+/).filter(Boolean);
  for (const file of files) {
    const path = file.querySelector(".path").textContent.toLowerCase();
    file.hidden = !words.every((word) => path.includes(word));
    links.get(file.id).parentNode.hidden = file.hidden;
  }
  for (const folder of all("nav .folder")) {
    folder.hidden = !folder.querySelector("li:not(.folder, [hidden])");
    if (words.length) folder.firstElementChild.open = true;
  }
  for (const kind of all(".kind")) kind.hidden = !kind.querySelector(".file:not([hidden])");
  const shown = files.filter((file) => !file.hidden).length;
  document.getElementById("matches").textContent = words.length ? `${shown} of ${files.length}` : "";
}

// A deferred file changes height as it nears the screen, which would push away what lies below it.
function scrollToSettled(target) {
  const above = files.slice(0, files.indexOf(target.closest(".file")) + 1);
  let file;
  do {
    file = above.pop();
    file?.querySelector(".deferred")?.classList.remove("deferred");
  } while (file && (file.hidden || target.getBoundingClientRect().top - file.getBoundingClientRect().top < 3 * innerHeight));
  target.scrollIntoView();
}

// A link's target may be folded away or filtered out.
function reveal(hash) {
  const target = hash && document.getElementById(hash.slice(1));
  if (!target) return;
  if (target.closest("[hidden]")) {
    filter.value = "";
    applyFilter();
  }
  for (let node = target.closest("details"); node; node = node.parentNode.closest("details")) node.open = true;
  scrollToSettled(target);
}

function step(direction) {
  const shown = files.filter((file) => !file.hidden);
  const current = shown.indexOf(document.activeElement.closest(".file"));
  const next = current < 0 ? shown.find((file) => file.getBoundingClientRect().bottom > 60) : shown[current + direction];
  if (!next) return;
  next.firstElementChild.focus({ preventScroll: true });
  scrollToSettled(next);
}

// The tree follows the file that is passing under the toolbar.
function markInTree({ target, isIntersecting }) {
  const link = links.get(target.id);
  const nav = link.closest("nav");
  const offset = link.getBoundingClientRect().top - nav.getBoundingClientRect().top;
  link.ariaCurrent = isIntersecting ? "true" : null;
  if (isIntersecting && link.checkVisibility() && (offset < 0 || offset > nav.clientHeight - 30)) {
    nav.scrollTop += offset - nav.clientHeight / 2;
  }
}

function toggleAll(button) {
  const open = button.textContent === "Expand all";
  for (const file of files) file.open = open;
  button.textContent = open ? "Collapse all" : "Expand all";
}

function copyWaivers(button) {
  const snippet = document.getElementById("waivers");
  getSelection().selectAllChildren(snippet);
  navigator.clipboard?.writeText(snippet.textContent).then(() => (button.textContent = "Copied"), () => {});
}

document.addEventListener("click", (event) => {
  const control = event.target.closest("a, button");
  if (control?.hash) reveal(control.hash);
  else if (control?.dataset.set) set(control.dataset.set, control.value);
  else if (control?.id === "collapse") toggleAll(control);
  else if (control?.id === "copy") copyWaivers(control);
});

document.addEventListener("keydown", (event) => {
  if (!filter || event.ctrlKey || event.metaKey || event.altKey) return;
  const keys =
    event.target === filter
      ? { Enter: () => step(1) }
      : { "/": () => filter.focus(), j: () => step(1), k: () => step(-1) };
  if (!Object.hasOwn(keys, event.key)) return;
  event.preventDefault();
  keys[event.key]();
});

const spy = new IntersectionObserver((entries) => entries.forEach(markInTree), { rootMargin: "-8% 0px -92%" });
for (const file of files) spy.observe(file);

const dark = matchMedia("(prefers-color-scheme: dark)");
const followSystem = () => set("theme", dark.matches ? "dark" : "light");
dark.addEventListener("change", followSystem);
followSystem();
set("layout", "unified");
filter?.addEventListener("input", applyFilter);
if (filter && matchMedia("(max-width: 860px)").matches) document.getElementById("tree").open = false;
addEventListener("hashchange", () => reveal(location.hash));
reveal(location.hash);
