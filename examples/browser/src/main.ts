// Connects the page's controls.

import sample from "./sample.svg?raw";
import { refuse, rerun, stopCamera, toggleCamera, useFiles } from "./sources.ts";
import { showCode } from "./view/code.ts";
import { find } from "./view/dom.ts";

const useSample = (): void => useFiles([new File([sample], "Sample picture", { type: "image/svg+xml" })]);
const chooser = find<HTMLInputElement>("#file");

find("#effects").addEventListener("change", () => {
  showCode();
  rerun();
});
find("#tabs").addEventListener("change", showCode);
find("#sample").addEventListener("click", useSample);
find("#camera").addEventListener("click", toggleCamera);
find("#choose").addEventListener("click", () => chooser.click());
chooser.addEventListener("change", () => {
  useFiles(Array.from(chooser.files ?? []));
  // Otherwise the same file, chosen again, would be no change.
  chooser.value = "";
});

for (const type of ["dragover", "dragleave", "drop"] as const) {
  addEventListener(type, (event) => {
    event.preventDefault();
    document.body.classList.toggle("dragging", type === "dragover");
  });
}
addEventListener("drop", ({ dataTransfer }) => {
  const files = Array.from(dataTransfer?.files ?? []);
  if (files.length > 0) useFiles(files);
  else refuse("That was a link or some text. Save the picture first, and then drop its file.");
});

document.addEventListener("visibilitychange", () => document.hidden && stopCamera());
addEventListener("pagehide", stopCamera);

showCode();
useSample();
