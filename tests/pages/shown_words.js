// Each piece of text on the page: its size as drawn, and WCAG's contrast with what lies behind it.
() => {
  const channels = (colour) => [...colour.match(/[\d.]+/g).map(Number), 1].slice(0, 4);

  function behind(node) {
    if (!node) return [255, 255, 255];
    const [red, green, blue, alpha] = channels(getComputedStyle(node).backgroundColor);
    if (alpha === 1) return [red, green, blue];
    const under = behind(node.parentElement);
    return [red, green, blue].map((value, at) => alpha * value + (1 - alpha) * under[at]);
  }

  function luminance(colour) {
    const linear = (x) => (x <= 0.04045 ? x / 12.92 : ((x + 0.055) / 1.055) ** 2.4);
    const [red, green, blue] = colour.map((value) => linear(value / 255));
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
  }

  return [...document.body.querySelectorAll("*")].flatMap((node) => {
    const own = [...node.childNodes].filter((child) => child instanceof Text);
    const note = node.dataset.note && getComputedStyle(node, "::after").content;
    const text = note ?? own.map((child) => child.data).join("").trim();
    if (!text || !node.checkVisibility()) return [];
    const style = getComputedStyle(node), isDrawn = node instanceof SVGElement;
    const ink = luminance(channels(isDrawn ? style.fill : style.color)), paper = luminance(behind(node));
    return {
      text,
      pixels: parseFloat(style.fontSize) * (isDrawn ? node.getScreenCTM().a : 1),
      contrast: (Math.max(ink, paper) + 0.05) / (Math.min(ink, paper) + 0.05),
      behind: paper,
    };
  });
}
