/** What a scenario is given. */
export interface Trial {
  /** The name of the device to abuse. */
  readonly device: string;
  readonly seed: number;
  /** The share of the full count of commands or cycles to run. */
  readonly scale: number;
  /** Shows how far it has got. A scenario that stays silent for too long counts as hung. */
  progress(text: string): void;
}

/** It fails by throwing, and gives what it measured. */
export type Scenario = (trial: Trial) => Promise<string>;

/** A scenario that does not apply to a device gives this, and then the reason. */
export const SKIPPED = "skipped, as ";

export function megabytes(bytes: number): string {
  return `${(bytes / 1e6).toFixed(1)} MB`;
}
