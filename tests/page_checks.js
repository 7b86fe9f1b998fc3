// What a reader would find wrong with the open page. Each function gives a list of complaints.

function shownTexts() {
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  const texts = [];
  while (walker.nextNode()) {
    const node = walker.currentNode;
    if (node.data.trim() && node.parentElement.checkVisibility() && !node.parentElement.closest("title")) {
      const range = document.createRange();
      range.setStart(node, node.data.search(/\S/));
      range.setEnd(node, node.data.trimEnd().length);
      texts.push({ element: node.parentElement, words: node.data.trim(), box: range.getBoundingClientRect() });
    }
  }
  return texts;
}

// Text that leaves the screen, its cell or its figure, and labels of a plot that lie on each other.
function overflows() {
  const screen = document.documentElement;
  const complaints = screen.scrollWidth > screen.clientWidth ? [`the page is ${screen.scrollWidth} wide`] : [];
  const texts = shownTexts();
  for (const { element, words, box } of texts) {
    const frame = (element.closest("td, th, pre, figure") ?? screen).getBoundingClientRect();
    if (box.left < Math.max(frame.left, 0) - 1 || box.right > Math.min(frame.right, screen.clientWidth) + 1) {
      complaints.push(`cut off: ${words}`);
    }
  }
  for (const [, labels] of Map.groupBy(texts.filter((own) => own.element.ownerSVGElement), (own) => own.element.ownerSVGElement)) {
    labels.forEach(({ box: a, words }, index) => {
      const meets = ({ box: b }) => a.left < b.right && b.left < a.right && a.top + 3 < b.bottom && b.top + 3 < a.bottom;
      complaints.push(...labels.slice(0, index).filter(meets).map((other) => `${words} lies on ${other.words}`));
    });
  }
  return complaints;
}

// The relative luminance of WCAG 2, once these colours are painted over each other, each with its opacity.
function luminance(layers) {
  const canvas = new OffscreenCanvas(1, 1).getContext("2d");
  for (const [colour, opacity] of [["white", 1], ...layers]) {
    [canvas.fillStyle, canvas.globalAlpha] = [colour, opacity];
    canvas.fillRect(0, 0, 1, 1);
  }
  const linear = (own) => (own <= 0.04045 ? own / 12.92 : ((own + 0.055) / 1.055) ** 2.4);
  const [red, green, blue] = [...canvas.getImageData(0, 0, 1, 1).data].map((own) => linear(own / 255));
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
}

// Text with a contrast below 4.5, and marks with one below 3. A printer may leave all grounds out.
function faintParts(hasGrounds) {
  const known = new Map();
  const contrast = (element, property) => {
    const style = getComputedStyle(element);
    const ground = [];
    for (let own = element; own && hasGrounds; own = own.parentElement) {
      ground.unshift([getComputedStyle(own).backgroundColor, 1]);
    }
    const layers = [...ground, [style[property], style.opacity * (style[`${property}Opacity`] ?? 1)]];
    if (!known.has(`${layers}`)) {
      const [a, b] = [luminance(ground) + 0.05, luminance(layers) + 0.05];
      known.set(`${layers}`, Math.max(a / b, b / a));
    }
    return known.get(`${layers}`);
  };
  const isFaint = ({ element }) => contrast(element, element.ownerSVGElement ? "fill" : "color") < 4.5;
  // The tiles of a heat map show their values by being faint, and grids and tracks show none.
  const marks = [...document.querySelectorAll("svg:not(.tiles) :is(circle, rect, polyline, line:not(.grid, .track))")];
  const faint = marks.filter((own) => contrast(own, own.matches("circle, rect") ? "fill" : "stroke") < 3);
  const named = (own) => `${own.tagName} ${own.closest("[class]").getAttribute("class")}`;
  return [...new Set([...shownTexts().filter(isFaint).map((own) => own.words), ...faint.map(named)])];
}
