package explorer

// entryScript looks entries up, and shows them. Their text only ever becomes text nodes.
const entryScript = `
const {noun, ids, blockSize, blocks} = JSON.parse(document.querySelector("#contents").textContent);
const places = new Map(ids.map((id, place) => [id, place]));
const [main, input, button, matches] = ["main", "input", "button", "#matches"].map(name => document.querySelector(name));
// A frame has no address of its own, so only a whole page keeps the id in its address.
const hasAddress = window === top;
let wanted;

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  for (const child of children.flat()) element.append(child);
  return element;
}

function tag(name, attributes, ...children) {
  return filled(document.createElement(name), attributes, children);
}

function addressOf(id) {
  return "#" + encodeURIComponent(id);
}

function idIn(address) {
  try {
    return decodeURIComponent(address.slice(1));
  } catch {
    return address.slice(1); // typed by hand, with a bare %
  }
}

// linkTo makes its element with the given function, since a picture has links too.
function linkTo(id, content, make = tag) {
  return places.has(id) && id !== wanted ? make("a", {href: addressOf(id)}, content) : content;
}

function spans(text) {
  return (text ?? []).map(span => linkTo(span.to, span.text));
}

function cell(text) {
  const isShort = (text ?? []).map(span => span.text).join("").length <= 13; // such as a number, which must not break
  return tag("td", {class: isShort ? "short" : ""}, spans(text));
}

function table({caption, columns, rows}) {
  return tag("table", {}, tag("caption", {}, caption),
    tag("thead", {}, tag("tr", {}, columns.map(name => tag("th", {}, name)))),
    tag("tbody", {}, (rows ?? []).map(row => tag("tr", {}, row.map(cell)))));
}

function part(p) {
  if (p.table) return tag("div", {class: "table"}, table(p.table));
  if (p.pictures) return tag("div", {class: "pictures"}, p.pictures.map(picture));
  return tag("p", {}, spans(p.text));
}

async function unpack(place) {
  const bytes = Uint8Array.from(atob(blocks[Math.floor(place / blockSize)]), letter => letter.charCodeAt(0));
  const block = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
  return block[place % blockSize] ?? [];
}

// suggest offers the ids that contain some text, whatever its case.
function suggest(text) {
  const most = 20, piece = text.trim().toLowerCase();
  const similar = ids.filter(id => id.toLowerCase().includes(piece));
  const links = similar.slice(0, most).map(id => tag("a", {href: addressOf(id)}, id));
  matches.replaceChildren("This page has no " + noun + " “" + text + "”.", links.length ? " Ids that contain it: " : "", ...links,
    similar.length > most ? " and " + (similar.length - most) + " more" : "");
}

async function show(id) {
  wanted = id;
  if (!places.has(id)) {
    main.replaceChildren();
    return suggest(id);
  }
  const parts = await unpack(places.get(id));
  if (id !== wanted) return; // a later look-up has overtaken this one
  matches.replaceChildren();
  main.replaceChildren(tag("h2", {}, noun + " " + id), ...parts.map(part));
  scrollTo(0, 0);
}

function go(id) {
  if (hasAddress && location.hash !== addressOf(id)) history.pushState(null, "", addressOf(id));
  show(id);
}

function lookUp() {
  if (input.value) go(places.has(input.value) ? input.value : input.value.trim());
}

function followAddress() {
  show(location.hash ? idIn(location.hash) : ids[0]);
}

button.addEventListener("click", lookUp);
input.addEventListener("keydown", event => event.key === "Enter" && !event.isComposing && lookUp());
addEventListener("hashchange", followAddress);
addEventListener("click", event => {
  const link = event.target.closest("a"), opensTab = hasAddress && (event.ctrlKey || event.metaKey || event.shiftKey);
  if (!link || opensTab) return;
  event.preventDefault();
  go(idIn(link.getAttribute("href")));
});
followAddress();
`
