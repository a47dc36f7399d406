// Ranks SEARCH_ENTRIES (see search.py). Sphinx's language_data.js defines Stemmer and stopwords.
const WORD_PATTERN = /[\p{L}\p{N}]+/gu;
const EXCERPT_LENGTH = 200;
// A term scores TITLE_SCORE in a title, and up to 3 more in a short one. A theorem's summary holds
// its usual name, such as Eckart–Young, so it outranks a title of three or more terms.
const TITLE_SCORE = 10;
const THEOREM_SUMMARY_SCORE = 11.2;
const stemmer = new Stemmer();
const stemCache = new Map();

function stemWord(word) {
  // The prose spells "centred", and the API spells "center".
  if (!stemCache.has(word)) stemCache.set(word, stemmer.stemWord(word.toLowerCase()).replace("center", "centr"));
  return stemCache.get(word);
}

const splitWords = (text) => text.match(WORD_PATTERN) ?? [];

// 1 for the same stem, less for a prefix: "mode" ranks "modes" above "model".
function scoreWord(word, term) {
  if (stemWord(word) === stemWord(term)) return 1;
  return term.length > 2 && word.toLowerCase().startsWith(term) ? 0.2 : 0;
}

const isMatch = (word, terms) => terms.some((term) => scoreWord(word, term));

// Zero unless every term occurs in the title or the text.
function scoreEntry({ kind, title, text }, terms) {
  const [titleWords, textWords] = [splitWords(title), splitWords(text)];
  const titleTerms = extractTerms(title);
  let total = 0;
  for (const term of terms) {
    const titleScore = Math.max(0, ...titleWords.map((word) => scoreWord(word, term)));
    const frequency = textWords.reduce((sum, word) => sum + scoreWord(word, term), 0);
    if (!titleScore && !frequency) return 0;
    const textScore = kind === "theorem" ? THEOREM_SUMMARY_SCORE * Math.min(frequency, 1) : Math.log2(1 + frequency);
    total += Math.max(textScore, titleScore * (TITLE_SCORE + 3 / (titleTerms.length || 1)));
  }
  const isTitleQuery = titleTerms.map(stemWord).join() === terms.map(stemWord).join();
  return isTitleQuery ? 2 * total : total;
}

function extractTerms(query) {
  const words = splitWords(query.toLowerCase());
  const terms = words.filter((word) => !stopwords.has(word));
  return terms.length ? terms : words;
}

function createElement(tagName, properties, ...children) {
  const element = Object.assign(document.createElement(tagName), properties);
  element.append(...children);
  return element;
}

// The text around the first match, with every match in a <mark>.
function renderExcerpt(text, terms) {
  const matchIndex = [...text.matchAll(WORD_PATTERN)].find(([word]) => isMatch(word, terms))?.index ?? 0;
  const start = text.length > EXCERPT_LENGTH ? text.lastIndexOf(" ", matchIndex - EXCERPT_LENGTH / 4) + 1 : 0;
  const end = `${text} `.indexOf(" ", Math.min(start + EXCERPT_LENGTH, text.length));
  const excerpt = `${start ? "… " : ""}${text.slice(start, end)}${end < text.length ? " …" : ""}`;
  const tokens = excerpt.split(new RegExp(`(${WORD_PATTERN.source})`, "u"));
  return tokens.map((token) => (isMatch(token, terms) ? createElement("mark", {}, token) : token));
}

function renderResult({ url, page, kind, title, text }, terms) {
  // Sphinx highlights these strings on the target page, without stemming.
  const matches = new Set(splitWords(`${title} ${text}`.toLowerCase()).filter((word) => isMatch(word, terms)));
  const href = url.replace("#", `?highlight=${encodeURIComponent([...matches].join(" "))}#`);
  return createElement(
    "li",
    {},
    createElement("a", { href }, title),
    createElement("small", {}, title === page ? "page" : `${kind} in ${page}`),
    createElement("p", {}, ...renderExcerpt(text, terms)),
  );
}

function showResults(query) {
  const terms = extractTerms(query);
  const results = SEARCH_ENTRIES.map((entry) => ({ entry, score: scoreEntry(entry, terms) }))
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score);
  document.querySelectorAll("input[name=q]").forEach((input) => (input.value = query));
  document.getElementById("search-results").append(...results.map(({ entry }) => renderResult(entry, terms)));
  document.getElementById("search-status").textContent = query.trim()
    ? `${results.length || "No"} result${results.length === 1 ? "" : "s"} for “${query}”.`
    : "Type a query in the search box.";
}

showResults(new URLSearchParams(location.search).get("q") ?? "");
