const $ = (selector, root = document) => root.querySelector(selector);
const $$ = (selector, root = document) => [...root.querySelectorAll(selector)];

// The page is written in English, with the Chinese of each phrase in `data-zh`.
function setLanguage(language) {
  if (language === document.documentElement.lang) return;
  document.documentElement.lang = language;
  for (const node of $$("[data-zh]")) {
    node.dataset.en ??= node.textContent;
    node.textContent = node.dataset[language];
  }
  document.title = $("h1").textContent;
}

$("#language").hidden = false;
$("#language").addEventListener("click", () => {
  setLanguage(document.documentElement.lang === "zh" ? "en" : "zh");
});
setLanguage(browserLanguage());
