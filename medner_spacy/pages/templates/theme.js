const ASSERTIONS = Object.keys(THEME.words.assertions);

const ownValue = (object, key) => (Object.hasOwn(object, key) ? object[key] : undefined);

function browserLanguage() {
  return navigator.language.toLowerCase().startsWith("zh") ? "zh" : "en";
}

// A key that has no word, such as a field of another component, stands for itself.
function sharedWord(kind, key, language) {
  return ownValue(THEME.words[kind], key)?.[language] ?? key;
}

function labelName(label, language) {
  return language === "zh" ? (ownValue(THEME.chineseLabels, label.toUpperCase()) ?? label) : label;
}

function labelColour(label) {
  const name = label.toUpperCase();
  let number = 0;
  for (const char of name) number = (number * 31 + char.codePointAt(0)) % 1000003;
  const lightness = 42 + (Math.floor(number / 360) % 3) * 10;
  return ownValue(THEME.colours, name) ?? `${(number * 137) % 360} 65% ${lightness}%`;
}
