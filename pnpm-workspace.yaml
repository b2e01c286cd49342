packages:
  - packages/*
  - internal/*
  - tools/*
  - examples/*
  # A project of its own, whose large dependencies only `pnpm check:release recipes` installs.
  - "!examples/recipes"

# A script on a fresh clone installs first, so `npx -y pnpm@10 start` is the only command needed.
verifyDepsBeforeRun: install

# These ship their binaries in platform packages, and need no install script.
ignoredBuiltDependencies:
  - esbuild
  - koffi
  - sharp
  - webgpu

# Any pnpm 10 will do. It would otherwise download the version in package.json, which is there for Turborepo, and it
# refuses that download from a mirror that serves no signatures.
managePackageManagerVersions: false
