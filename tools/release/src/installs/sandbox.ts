import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { codeBlocks, readPage } from "../pages/page.ts";
import { run } from "../run.ts";
import { ROOT } from "../workspace.ts";

/** The first block in `language` under a heading of docs/install.md. */
export function documented(heading: string, language = "sh"): string {
  const blocks = codeBlocks(readPage("docs/install.md"));
  const block = blocks.find((each) => each.heading === heading && each.language === language);
  if (block === undefined) throw new Error(`docs/install.md has no ${language} block under "${heading}"`);
  return block.code;
}

/** A temporary folder outside the checkout, for a fresh clone and for projects that install from it. */
export class Sandbox {
  readonly #folder = realpathSync(mkdtempSync(join(tmpdir(), "halyard-installs-")));
  readonly clone = join(this.#folder, "halyard");

  /** Makes `clone` a repository of the working tree, with the changes that are not yet committed. */
  async cloneWorkingTree(): Promise<void> {
    const git = (...args: string[]) => run("git", ["--git-dir", join(this.clone, ".git"), ...args], { cwd: ROOT });
    await run("git", ["init", this.clone], { cwd: this.#folder });
    await git("--work-tree", ROOT, "add", "--all");
    const identity = ["user.name=test", "user.email=test@example.invalid", "commit.gpgSign=false"];
    await git(...identity.flatMap((setting) => ["-c", setting]), "commit", "--no-verify", "--message", "Snapshot");
    await git("--work-tree", this.clone, "reset", "--hard");
  }

  /** Makes a project with no dependencies and these files, and gives its folder. */
  createProject(name: string, files: Record<string, string>): string {
    const project = join(this.#folder, name);
    mkdirSync(project);
    for (const [path, text] of Object.entries({ "package.json": '{ "type": "module" }', ...files })) {
      writeFileSync(join(project, path), text);
    }
    return project;
  }

  /** Runs shell commands as a reader of docs/install.md does. */
  shell(commands: string, cwd: string = this.#folder): Promise<string> {
    // What the checkout has already built from the same source is not built again.
    const env = { HALYARD: this.clone, TURBO_CACHE_DIR: process.env.TURBO_CACHE_DIR ?? join(ROOT, ".turbo/cache") };
    return run("bash", ["-ec", commands], { cwd, env });
  }

  /** Deletes the clone and the projects. */
  remove(): void {
    rmSync(this.#folder, { recursive: true, force: true });
  }
}
