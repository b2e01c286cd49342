// What stands for the file system in a browser.

import { HalyardError } from "@halyard/core";

function refuse(path: string): never {
  const remedy = "load from a Blob or bytes, and save to a WritableStream or with an encode function";
  throw new HalyardError(
    "UNSUPPORTED",
    `${JSON.stringify(path)} is a path, and there is no file system here: ${remedy}`,
  );
}

export { refuse as openFile, refuse as replaceFile, refuse as siblingOf };
