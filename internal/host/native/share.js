// Copies what the addons have in common into the package that it is run in, whose tarball must build on its own.

import { cpSync } from "node:fs";

cpSync(new URL("common", import.meta.url), "native/common", { recursive: true });
