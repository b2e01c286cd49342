/** An element that index.html is known to have. */
export const find = <T extends HTMLElement>(selector: string): T => document.querySelector(selector) as T;

/** Always as text, never as markup. An unchanged text is left alone, as a screen reader would say it again. */
export function setText(selector: string, text: string): void {
  const element = find(selector);
  if (element.textContent !== text) element.textContent = text;
}

/** The value of the chosen radio button of a group. */
export const chosen = <T extends string>(group: string): T =>
  find<HTMLInputElement>(`input[name=${group}]:checked`).value as T;
