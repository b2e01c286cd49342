// Colours for TypeScript, WGSL and Halyard's IR, which look alike enough to share one pattern.

const TOKENS = {
  comment: /\/\/.*|\/\*[\s\S]*?\*\//,
  string: /"[^"\n]*"/,
  keyword:
    /\b(?:as|async|await|const|else|export|fn|for|from|function|if|import|let|loop|return|struct|type|using|var)\b/,
  number: /\b\d[\w.]*/,
  call: /\b\w+(?=\()/,
};
const KINDS = Object.keys(TOKENS);
const TOKEN = new RegExp(
  Object.values(TOKENS)
    .map(({ source }) => `(${source})`)
    .join("|"),
  "g",
);

/** The same text, with each token in a span whose class is its kind. */
export function highlight(code: string): (string | HTMLElement)[] {
  const parts: (string | HTMLElement)[] = [];
  let end = 0;
  for (const match of code.matchAll(TOKEN)) {
    const [textContent, ...groups] = match;
    const className = KINDS[groups.indexOf(textContent)];
    parts.push(code.slice(end, match.index), Object.assign(document.createElement("span"), { className, textContent }));
    end = match.index + textContent.length;
  }
  return [...parts, code.slice(end)];
}
