"""Whether a page can be read, as measured in the browser."""

# The size and contrast of each element that shows words. Backgrounds may be translucent.
_WORDS = """() => {
    const channels = (colour) => colour.match(/[\\d.]+/g).map(Number);
    const behind = (node) => {
        if (!node) return [255, 255, 255];
        const [r, g, b, alpha = 1] = channels(getComputedStyle(node).backgroundColor);
        const under = behind(node.parentElement);
        return [r, g, b].map((own, i) => own * alpha + under[i] * (1 - alpha));
    };
    const light = (rgb) => [0.2126, 0.7152, 0.0722].reduce(
        (sum, weight, i) => sum + weight * ((rgb[i] / 255 + 0.055) / 1.055) ** 2.4, 0.05);
    const hasWords = (node) => node.dataset.note
        || [...node.childNodes].some((child) => child.data?.trim());
    return [...document.body.querySelectorAll("*")]
        .filter((node) => node.checkVisibility() && hasWords(node))
        .map((node) => {
            const style = getComputedStyle(node);
            const ratio = light(channels(style.color)) / light(behind(node));
            return [node.outerHTML, parseFloat(style.fontSize), Math.max(ratio, 1 / ratio)];
        });
}"""
_OVERFLOWING = """() => [document.documentElement, ...document.querySelectorAll(".card, .pane")]
    .filter((node) => node.scrollWidth > node.clientWidth).map((node) => node.id || node.tagName)"""


def assert_readable(page):
    words = page.evaluate(_WORDS)
    assert len(words) > 20
    assert [html for html, size, contrast in words if size < 11 or contrast < 4.5] == []
    assert page.evaluate(_OVERFLOWING) == []
