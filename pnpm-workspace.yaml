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
