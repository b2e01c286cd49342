const { openDevice, Tensor } = require("@halyard/core");
require("@halyard/cpu");

async function main() {
  const device = await openDevice();
  const x = Tensor.from([1.5, -2.5, 300], { device });
  console.log(await x.astype("uint8").read()); // Uint8Array [1, 0, 255]
  await device.close();
}
main();
