// The filter over findings and files. The page can be read whole without its scripts, which share one scope.
"use strict";

const root = document.documentElement;
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const plain = (text) => text.toLowerCase().replaceAll("\\", "/");
const filter = document.getElementById("filter");
const files = all(".file");
const findings = all(".finding");

// A group is shown while one of its members is. They are the findings and files inside it, or those that it names.
const named = (ids) => ids?.split(" ").map((id) => document.getElementById(id));
const membersOf = (group) =>
  named(group.dataset.for) ?? (group.matches(".folder") ? all("li[data-for]", group).flatMap(membersOf) : all(".finding, .file", group));
const groups = new Map(all(".fold, .kind, .wheel-files, .folder, #changes, [data-for]").map((group) => [group, membersOf(group)]));
const counts = all(".count").map((element) => ({
  element,
  whole: element.textContent,
  members: named(element.dataset.of) ?? groups.get(element.closest(".fold, .kind")),
}));

// What a word of the filter is compared with, for each file and finding.
const entries = new Map([...files, ...findings].map((element) => [element, entryOf(element)]));
for (const finding of findings) {
  const entry = entries.get(finding);
  entry.file = entries.get(document.getElementById(finding.dataset.file));
  entry.file?.findings.push(entry);
}

function entryOf(element) {
  const { rule = "", subject = "", under, line, is } = element.dataset;
  const path = plain(element.dataset.path);
  const said = rule ? [element.firstElementChild, element.closest(".shared-cause")?.querySelector("span")] : all(".path", element);
  return {
    path,
    line: Number(line),
    module: path.replace(/(\/__init__)?\.pyi?$/, "").replaceAll("/", "."),
    subject: plain(subject),
    text: plain([rule, subject, ...said.map((each) => each?.textContent)].join("\n")),
    tags: [`rule:${rule}`, under, ...is.split(" ").map((tag) => `is:${tag}`)],
    findings: [],
  };
}

// As for `--path`: `*` stops at a slash and `**` does not, and a folder takes all below it.
function globPattern(glob) {
  const wildcards = { "**/": "(.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]" };
  const source = glob.replace(/\*{3,}/g, "**").replace(/\*\*\/?|\W/g, (part) => wildcards[part] ?? `[\\u{${part.charCodeAt().toString(16)}}]`);
  return new RegExp(`(^|/)${source}(/|$|(?<=/))`, "u");
}

// Whether a dotted name is something in this module. A package's own file holds only the next part of a name.
function holds({ path, module }, name) {
  if (!/\.pyi?$/.test(path) || !name.startsWith(`${module}.`)) return false;
  return !path.includes("__init__.") || !name.slice(module.length + 1).includes(".");
}

// A renamed file's label holds both of its paths.
const paths = [...entries.values()].map(({ path }) => path).concat(all(".path").flatMap((label) => plain(label.textContent).split(" → ")));

// A pasted path may start above the wheel's root, as in `./`, a diff's `b/` or a checkout's folders.
function fromWheelRoot(name) {
  const parts = name.replace(/^\.\/(?=.)/, "").replace(/[^/]*(?=\.dist-info\/)/, "").split("/");
  const tails = parts.map((_, start) => parts.slice(start).join("/"));
  const startsAtRoot = (tail) => {
    const [literal] = tail.split(/[*?]/);
    return paths.some((path) => (literal.includes("/") ? path.startsWith(literal) : path && path === tail));
  };
  return tails.find(startsAtRoot) ?? tails[0];
}

// A word of the filter, as a test for files and one for findings.
function parseWord(word) {
  const [, pasted, line] = word.match(/^["'`]?(.+?)["'`]?(?:(?::|#l)(\d+)(?:[:-].*)?)?["'`]?[:,]?$/);
  const name = fromWheelRoot(pasted);
  const isTag = /^(is|rule|error|warning|notice|waived|inherited):./.test(word);
  // A bare level or status is a tag as well as text, so `error` still finds errors.py.
  const tag = isTag ? word : word.replace(/^(error|warning|notice|waived|inherited|added|removed|changed|renamed)s?$/, "is:$1");
  const pattern = /[*?]/.test(name) && globPattern(name);
  const matches = (entry) =>
    entry.tags.includes(tag) ||
    (pattern
      ? [entry.path, entry.module, entry.subject].some((text) => pattern.test(text))
      : !isTag && [entry.path, entry.module, entry.text].some((text) => text.includes(name)));
  const isModule = files.some((file) => `${entries.get(file).module}.`.startsWith(`${name}.`));
  return {
    isTag,
    line: Number(line),
    file: (entry) => matches(entry) || entry.findings.some(matches) || (!isModule && holds(entry, name)),
    finding: (entry) =>
      (matches(entry) || (tag.startsWith("is:") && entry.file?.tags.includes(tag))) && (!line || entry.line === Number(line)),
  };
}

// Folds that the filter opened to show its matches, and that it closes again.
let unfolded = [];

// Returns the row that `path:line` asks for, if it does.
function applyFilter() {
  const words = plain(filter.value).split(/\s+/).filter(Boolean).map(parseWord);
  const isFiltered = root.toggleAttribute("data-filtered", words.length > 0);
  for (const finding of findings) finding.hidden = !words.every((word) => word.finding(entries.get(finding)));
  for (const file of files) file.hidden = !words.every((word) => word.file(entries.get(file)));
  for (const [group, members] of groups) group.hidden = isFiltered && members.every((each) => each.hidden);
  for (const summary of all(".unfiltered")) summary.hidden = isFiltered;
  for (const fold of unfolded) fold.open = false;
  unfolded = isFiltered ? all("details.fold:not([hidden], [open]), .folder:not([hidden]) > details:not([open])") : [];
  // A whole rule's findings stay grouped by cause. Only a search for text looks inside the groups.
  const isWhole = (fold) => fold.matches(".shared-cause") && !fold.querySelector("[hidden]");
  if (words.every((word) => word.isTag)) unfolded = unfolded.filter((fold) => !isWhole(fold));
  for (const fold of unfolded) fold.open = true;
  showCounts(isFiltered);
  return markLine(words.find((word) => word.line)?.line);
}

const numbers = new Intl.NumberFormat("en");
const shownOf = (list) => [list.filter((each) => !each.hidden), list].map((each) => numbers.format(each.length));

function showCounts(isFiltered) {
  for (const { element, whole, members } of counts) {
    const [shown, total] = shownOf(members);
    const text = shown === total ? whole : `${shown} of ${whole.startsWith(total) ? whole : `${total} findings`}`;
    if (element.textContent !== text) element.textContent = text;
  }
  const lists = [[findings, "finding", "#findings"], [files, "file", "#changes"]];
  const links = lists.filter(([list]) => isFiltered && list.length).map(([list, noun, hash]) => {
    const element = document.createElement(list.some((each) => !each.hidden) ? "a" : "span");
    element.href = hash;
    element.textContent = `${shownOf(list).join(" of ")} ${noun}${list.length === 1 ? "" : "s"}`;
    return element;
  });
  document.getElementById("matches").replaceChildren(...links.flatMap((each, index) => (index ? [" ", each] : [each])));
}

// Marks that line of the first file. If no hunk holds it, the nearest row is returned unmarked.
function markLine(line) {
  for (const row of all(".wanted")) row.classList.remove("wanted");
  const file = line && files.find((each) => !each.hidden);
  if (!file) return null;
  const side = file.querySelector("[data-new]") ? "new" : "old";
  const distance = (row) => Math.abs(row.dataset[side] - line);
  const [row] = all(`[data-${side}]:not(.twin)`, file).sort((a, b) => distance(a) - distance(b));
  if (row && !distance(row)) row.classList.add("wanted");
  return row ?? file;
}
