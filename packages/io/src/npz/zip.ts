type Zip = typeof import("@zip.js/zip.js");

/** Loaded on first use, so that programs without archives do not carry it. This build uses the runtime's own codecs. */
export function loadZip(): Promise<Zip> {
  return import("@zip.js/zip.js/lib/zip-core-custom.js");
}

export const MEMBER_ENDING = ".npy";
