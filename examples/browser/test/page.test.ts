import { afterAll, expect, test } from "vitest";
import { buildSite } from "../../../packages/webgpu/test/support/chromium.ts";

const site = await buildSite(new URL("..", import.meta.url));
afterAll(() => site.close());

const settled = (page) => page.waitForSelector("main[aria-busy=false]", { timeout: 100_000 });

async function drop(page, name: string, type: string, text: string) {
  await settled(page);
  await page.evaluate(
    (file) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([file.text], file.name, { type: file.type }));
      document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
    },
    { name, type, text },
  );
  await settled(page);
}

const pixelOf = (page, id: string, x: number) =>
  page.$eval(`#${id} canvas`, (canvas, x) => [...canvas.getContext("2d").getImageData(x, 320, 1, 1).data], x);

test("a dropped image is shown from both devices, with times and their difference", async () => {
  const { page, errors } = await site.visit({ isolated: true });
  const halfOrange = `<svg xmlns="http://www.w3.org/2000/svg" width="30" height="7"><path d="M0 0h15v7H0z" fill="#f80"/></svg>`;
  await drop(page, "<b>half</b>.svg", "image/svg+xml", halfOrange);
  expect(await page.textContent("#source-name")).toContain("<b>half</b>.svg, 30 × 7");
  for (const id of ["cpu", "webgpu"]) {
    expect(await page.textContent(`#${id} output`)).toMatch(/^[\d.]+ ms$/);
    expect(await pixelOf(page, id, 100)).toEqual([255, 136, 0, 255]);
    expect(await pixelOf(page, id, 600)).toEqual([255, 255, 255, 255]);
  }
  expect(Number(await page.textContent("#difference output"))).toBeLessThan(1e-3);

  await drop(page, "notes.png", "image/png", "no picture");
  expect(await page.textContent("#problem")).toMatch(/^notes.png cannot be read as an image/);
  expect(await pixelOf(page, "cpu", 100)).toEqual([255, 136, 0, 255]);
  expect(errors).toEqual([]);
});

test("without WebGPU or isolation, the cpu still runs and the page says what is missing", async () => {
  const { page, errors } = await site.visit({ isolated: false, before: () => delete Navigator.prototype.gpu });
  await settled(page);
  expect(await page.textContent("#cpu output")).toMatch(/ ms$/);
  expect(await page.textContent("#webgpu p")).toContain("no navigator.gpu");
  expect(errors).toEqual([]);
});
