package explorer

// pictureScript draws a figure.Sketch as SVG. It uses the helpers of entryScript.
const pictureScript = `
// The picture's sizes are about those of a phone's pixels, so that its text is legible there.
const width = 360, height = 320, margin = 30, radius = 8, pixelsInPoint = 1.3;

function shape(name, attributes, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", name), attributes, children);
}

function mark({colour, corners, turn = 0}, {x, y}, size) {
  if (!corners) return shape("circle", {cx: x, cy: y, r: size, fill: colour, stroke: "#0003"});
  const points = Array.from({length: corners}, (_, i) => turn + 2 * Math.PI * i / corners)
    .map(angle => [x + 1.15 * size * Math.cos(angle), y - 1.15 * size * Math.sin(angle)]);
  return shape("polygon", {points, fill: colour});
}

function ring({x, y}, size) {
  return shape("circle", {cx: x, cy: y, r: size, fill: "none", stroke: "#222", "stroke-width": 1.7});
}

function stroke(pen, from, to) {
  return shape("line", {x1: from.x, y1: from.y, x2: to.x, y2: to.y, stroke: pen.colour,
    "stroke-width": pixelsInPoint * pen.width, "stroke-dasharray": (pen.dashes ?? []).map(length => pixelsInPoint * length)});
}

// toward returns the point that is some way from one point to another, and aside to the right.
function toward(from, to, ahead, aside) {
  const length = Math.hypot(to.x - from.x, to.y - from.y) || 1, dx = (to.x - from.x) / length, dy = (to.y - from.y) / length;
  return {x: from.x + ahead * dx - aside * dy, y: from.y + ahead * dy + aside * dx};
}

// arrow keeps to its right, so that a link's two directions both show.
function arrow(pen, from, to) {
  const gap = radius + 4, side = 3, head = 5 + 2 * pen.width;
  const behindTip = (back, aside) => toward(to, from, gap + back, aside - side);
  const points = [behindTip(0, 0), behindTip(head, 0.4 * head), behindTip(head, -0.4 * head)].map(p => [p.x, p.y]);
  return [stroke(pen, toward(from, to, gap, side), behindTip(head, 0)), shape("polygon", {points, fill: pen.colour})];
}

// newWriter returns a function that writes a text at whichever of some places covers least of the dots and the earlier texts.
function newWriter(dots) {
  const taken = dots.map(({x, y}) => ({x, y, halfWidth: radius, halfHeight: radius}));
  const shared = (a, b) => Math.max(a.halfWidth + b.halfWidth - Math.abs(a.x - b.x), 0) *
    Math.max(a.halfHeight + b.halfHeight - Math.abs(a.y - b.y), 0);
  const covered = box => taken.reduce((sum, other) => sum + shared(box, other), 0);
  return (text, kind, placesFor) => {
    const halfWidth = [...text].reduce((sum, letter) => sum + (letter < "\u2e80" ? 3.5 : 6), 1); // Chinese letters are wide
    const boxes = placesFor(halfWidth).map(({x, y}) => ({x: Math.min(Math.max(x, halfWidth), width - halfWidth), y, halfWidth, halfHeight: 6}));
    const best = boxes.reduce((a, b) => covered(b) < covered(a) ? b : a);
    taken.push(best);
    const ground = shape("rect", {x: best.x - halfWidth, y: best.y - 6, width: 2 * halfWidth, height: 12, rx: 4, fill: "#fffe"});
    return shape("g", {}, ground, shape("text", {x: best.x, y: best.y, class: kind}, text));
  };
}

// shortened keeps an id's end too, which is often all that tells it from the next.
function shortened(id) {
  const letters = [...id];
  return letters.length <= 14 ? id : [...letters.slice(0, 8), "…", ...letters.slice(-5)].join("");
}

// node names a dot, by preference on the side away from the picture's middle.
function node(dot, write) {
  const {x, y} = dot, gap = radius + (dot.ringed ? 5 : 2), down = y < height / 2 ? -1 : 1, right = x < width / 2 ? -1 : 1;
  const name = write(shortened(dot.id), "name", halfWidth => [
    {x, y: y + down * (gap + 6)}, {x: x + right * (gap + halfWidth), y},
    {x, y: y - down * (gap + 6)}, {x: x - right * (gap + halfWidth), y}]);
  const whole = shape("g", {}, shape("title", {}, dot.id + ": " + dot.mark.name),
    dot.ringed ? ring(dot, radius + 3) : [], mark(dot.mark, dot, radius), name);
  return linkTo(dot.id, whole, shape);
}

// weight writes on a line or, where another leads back, beside it on its own side.
function weight(line, lines, dots, write) {
  const from = dots[line.from], to = dots[line.to], length = Math.hypot(to.x - from.x, to.y - from.y);
  const hasReverse = lines.some(other => other.from === line.to && other.to === line.from);
  const aside = halfWidth => hasReverse ? 13 + (halfWidth - 6) * Math.abs(to.y - from.y) / length : line.arrow ? 3 : 0;
  return write(line.label, "weight", halfWidth =>
    [0.5, 0.38, 0.62, 0.28, 0.72].map(share => toward(from, to, share * length, aside(halfWidth))));
}

function legend({dots, colours, ring: ringMeans, pens = []}) {
  const middle = {x: 12, y: 8}, entry = (swatch, name) => tag("span", {}, shape("svg", {}, swatch), name);
  const marks = [...new Map(dots.map(dot => [dot.mark.name, dot.mark])).values()]
    .sort((a, b) => a.name.localeCompare(b.name, "en", {numeric: true}));
  return [
    tag("div", {class: "legend"}, colours + ":", marks.map(m => entry(mark(m, middle, 6), m.name))),
    tag("div", {class: "legend"}, dots.some(dot => dot.ringed) ? entry(ring(middle, 6), ringMeans) : [],
      pens.map(pen => entry(stroke(pen, {x: 0, y: 8}, {x: 24, y: 8}), pen.name))),
  ];
}

function picture(sketch) {
  const dots = sketch.dots.map(dot => ({...dot, x: margin + dot.x * (width - 2 * margin), y: height - margin - dot.y * (height - 2 * margin)}));
  const lines = sketch.lines ?? [], write = newWriter(dots);
  const strokes = lines.toReversed().flatMap(line => (line.arrow ? arrow : stroke)(line.pen, dots[line.from], dots[line.to]));
  const weights = lines.filter(line => line.label).map(line => weight(line, lines, dots, write));
  const drawing = shape("svg", {viewBox: [0, 0, width, height]}, strokes, weights, dots.map(dot => node(dot, write)));
  return tag("figure", {}, tag("figcaption", {}, sketch.title), drawing, legend(sketch));
}
`
