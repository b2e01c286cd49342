// An API report is an entry point's declarations without comments, in an order that does not depend on the source's.

import ts from "typescript";
import { PUBLISHED } from "../workspace.ts";

const printer = ts.createPrinter({ removeComments: true });

function print(declaration: ts.Node): string {
  const statement = ts.isVariableDeclaration(declaration) ? declaration.parent.parent : declaration;
  return printer
    .printNode(ts.EmitHint.Unspecified, statement, statement.getSourceFile())
    .replace(/^ +(#private|private \w[\w ]*\??);\n/gm, "")
    .replace(/^(export )?(declare (?!module))?/, "");
}

const byName = (a: ts.Symbol, b: ts.Symbol): number => a.name.localeCompare(b.name, "en");
const printSymbol = (symbol: ts.Symbol): string => (symbol.declarations ?? []).filter(isOwn).map(print).join("\n");

const belongsTo = (packageName: string, { fileName }: ts.SourceFile): boolean =>
  fileName.includes(`/${packageName.replace("@halyard", "packages")}/dist/`);

/** Whether a published package declares this at the top of a file. That leaves out what backends merge into core. */
function isOwn(declaration: ts.Node): boolean {
  const { parent } = ts.isVariableDeclaration(declaration) ? declaration.parent.parent : declaration;
  if (parent === undefined || !ts.isSourceFile(parent)) return false;
  return PUBLISHED.some(({ name }) => belongsTo(name, parent));
}

/** The public API of the modules that `file` imports. */
export class Surface {
  readonly #checker: ts.TypeChecker;
  readonly #files: readonly ts.SourceFile[];
  readonly #modules = new Map<string, ts.Symbol>();
  /** All that some entry point exports. */
  readonly #exported: ReadonlySet<ts.Symbol>;

  constructor(program: ts.Program, file: string) {
    this.#checker = program.getTypeChecker();
    this.#files = program.getSourceFiles();
    for (const { moduleSpecifier } of program.getSourceFile(file)?.statements.filter(ts.isImportDeclaration) ?? []) {
      const module = this.#checker.getSymbolAtLocation(moduleSpecifier);
      if (module !== undefined) this.#modules.set((moduleSpecifier as ts.StringLiteral).text, module);
    }
    this.#exported = new Set([...this.#modules.keys()].flatMap((name) => [...this.#exports(name).values()]));
  }

  /** The names that must exist at run time. */
  values(entryPoint: string): string[] {
    const module = this.#checker.getTypeOfSymbol(this.#module(entryPoint));
    return module.getProperties().map(({ name }) => name);
  }

  /** The text that is committed. */
  report(entryPoint: string): string {
    const exports = this.#exports(entryPoint);
    const merged = this.#files
      .filter((file) => belongsTo(entryPoint, file))
      .flatMap(({ statements }) => statements.filter(ts.isModuleDeclaration));
    const roots = [...exports.values()].flatMap(({ declarations = [] }) => declarations.filter(isOwn));
    const values = this.values(entryPoint);
    const sections = {
      Exports: [...exports].map(([name, symbol]) => {
        const renamed = name === symbol.name ? "" : `// as ${name}\n`;
        const typeOnly = symbol.flags & ts.SymbolFlags.Value && !values.includes(name) ? "type-only " : "";
        return renamed + typeOnly + printSymbol(symbol);
      }),
      "Merged into core": merged.map(print),
      "Referred to, and exported by no entry point": this.#unexported([...roots, ...merged]).map(printSymbol),
    };
    const parts = Object.entries(sections)
      .filter(([, declarations]) => declarations.length > 0)
      .map(([title, declarations]) => `// ${title}\n\n${declarations.join("\n\n")}\n`);
    return [`// ${entryPoint}, as pnpm api:update writes it.\n`, ...parts].join("\n");
  }

  #module(entryPoint: string): ts.Symbol {
    const module = this.#modules.get(entryPoint);
    if (module === undefined) throw new Error(`${entryPoint} has no declarations. Run pnpm build`);
    return module;
  }

  #exports(entryPoint: string): Map<string, ts.Symbol> {
    const symbols = this.#checker.getExportsOfModule(this.#module(entryPoint)).sort(byName);
    return new Map(symbols.map((symbol) => [symbol.name, this.#resolve(symbol)]));
  }

  #resolve(symbol: ts.Symbol): ts.Symbol {
    const target = symbol.flags & ts.SymbolFlags.Alias ? this.#checker.getAliasedSymbol(symbol) : symbol;
    return this.#checker.getMergedSymbol(target);
  }

  /** What `roots` depend on and users cannot name. A change to it can break them all the same. */
  #unexported(roots: readonly ts.Node[]): ts.Symbol[] {
    const found = new Set<ts.Symbol>();
    const visit = (node: ts.Node): void => {
      ts.forEachChild(node, visit);
      const named = ts.isIdentifier(node) ? this.#checker.getSymbolAtLocation(node) : undefined;
      const symbol = named && this.#resolve(named);
      if (!symbol?.declarations?.some(isOwn) || this.#exported.has(symbol) || found.has(symbol)) return;
      found.add(symbol);
      symbol.declarations.forEach(visit);
    };
    roots.forEach(visit);
    return [...found].sort(byName);
  }
}
