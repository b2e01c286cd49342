import type { Case } from "../../harness/case.ts";
import { arrayCases } from "./arrays.ts";
import { castCases } from "./casts.ts";
import { controlCases } from "./control.ts";
import { floatCases } from "./floats.ts";
import { groupingCases } from "./grouping.ts";
import { imageCases } from "./images.ts";
import { integerCases } from "./integers.ts";
import { launchCases } from "./launches.ts";
import { powerCases } from "./powers.ts";
import { randomCases } from "./random/cases.ts";

/** What a backend that compiles kernels owes. */
export const kernelCases: Case[] = [
  ...launchCases,
  ...arrayCases,
  ...controlCases,
  ...integerCases,
  ...floatCases,
  ...groupingCases,
  ...powerCases,
  ...castCases,
  ...imageCases,
  ...randomCases,
];
