import { type Device, openDevice } from "@halyard/core";
import "@halyard/cpu";
import "@halyard/webgpu";
import { type Frame, testCard, toFrame } from "preprocess";
import { compare, decode, draw } from "./pictures.ts";
import { run, SIZE } from "./run.ts";

const find = <T extends HTMLElement>(selector: string) => document.querySelector(selector) as T;

function showCard(id: string, figure: string, note: string, picture?: Frame): void {
  find(`#${id} output`).textContent = figure;
  find(`#${id} p`).textContent = note;
  draw(find<HTMLCanvasElement>(`#${id} canvas`), picture);
}

const devices = new Map<string, Device>();

/** Runs the job on one platform and fills in its card. After a failure, the next image gets a new device. */
async function showRun(platform: string, frame: Frame): Promise<Float32Array | undefined> {
  try {
    const device = devices.get(platform) ?? (await openDevice(platform));
    devices.set(platform, device);
    const { planes, medianMs } = await run(device, frame);
    const { description, kind } = device.info;
    const note = kind === "software-gpu" ? `${description}: a software adapter, not a GPU` : description;
    showCard(platform, `${medianMs.toFixed(1)} ms`, note, toFrame(planes, SIZE));
    return planes;
  } catch (error) {
    showCard(platform, "–", `It did not run: ${(error as Error).message}`);
    await devices.get(platform)?.close();
    devices.delete(platform);
    return undefined;
  }
}

async function show(name: string, frame: Frame): Promise<void> {
  find("#source-name").textContent = `${name}, ${frame.width} × ${frame.height} → 3 × ${SIZE} × ${SIZE} float32`;
  draw(find<HTMLCanvasElement>("#source"), frame);
  const onCpu = await showRun("cpu", frame);
  const onWebGpu = await showRun("webgpu", frame);
  if (onCpu === undefined || onWebGpu === undefined) return showCard("difference", "–", "This needs both results.");
  const { largest, map } = compare(onCpu, onWebGpu, SIZE);
  if (largest === 0) return showCard("difference", "0", "The two results are identical.", map);
  showCard("difference", largest.toExponential(1), "Magnified above. One grey level is 0.017.", map);
}

let latest = Promise.resolve();

/** Images take turns, so that no run disturbs another's times. */
function enqueue(name: string, load: () => Frame | Promise<Frame>): void {
  latest = latest.then(async () => {
    find("main").ariaBusy = "true";
    find("#problem").textContent = "";
    try {
      await show(name, await load());
    } catch (error) {
      find("#problem").textContent = `${name} cannot be read as an image: ${(error as Error).message}`;
    }
    find("main").ariaBusy = "false";
  });
}

function take(files: FileList | null | undefined): void {
  const file = files?.[0];
  if (file !== undefined) enqueue(file.name, () => decode(file));
}

for (const type of ["dragover", "dragleave", "drop"] as const) {
  addEventListener(type, (event) => {
    event.preventDefault();
    document.body.classList.toggle("dragging", type === "dragover");
    if (type === "drop") take(event.dataTransfer?.files);
  });
}
const chooser = find<HTMLInputElement>("#file");
chooser.addEventListener("change", () => {
  take(chooser.files);
  chooser.value = "";
});
enqueue("Test card", testCard);
