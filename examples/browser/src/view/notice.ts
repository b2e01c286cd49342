import { find, setText } from "./dom.ts";

/** Shows a message over the page, wherever that is scrolled to. The empty text hides it. */
export function notify(text: string): void {
  setText("#notice p", text);
}

find("#notice button").addEventListener("click", () => notify(""));
addEventListener("keydown", ({ key }) => key === "Escape" && notify(""));
