// A TypeDoc plugin that names each module as users import it: "@halyard/core/kernel" for "core/dist/kernel".

import { Converter, ReflectionKind } from "typedoc";

/** @param {import("typedoc").Application} application */
export function load(application) {
  application.converter.on(Converter.EVENT_CREATE_DECLARATION, (_context, reflection) => {
    if (!reflection.kindOf(ReflectionKind.Module)) return;
    // TypeDoc has already dropped "/index". The main entry point of cpu is declared in its browser build.
    reflection.name = `@halyard/${reflection.name.replace(/\/dist(\/browser)?/, "")}`;
  });
}
