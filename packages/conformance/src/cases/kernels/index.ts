import type { Case } from "../../harness/case.ts";
import { accessCases } from "./accesses.ts";
import { arrayCases } from "./arrays.ts";
import { castCases } from "./casts.ts";
import { controlCases } from "./control.ts";
import { floatCases } from "./floats.ts";
import { functionCases } from "./functions.ts";
import { groupingCases } from "./grouping.ts";
import { imageCases } from "./images.ts";
import { integerCases } from "./integers.ts";
import { launchCases } from "./launches.ts";
import { powerCases } from "./powers.ts";
import { randomCases } from "./random/cases.ts";
import { formulaCases } from "./ranges/formulas.ts";
import { productCases } from "./ranges/products.ts";
import { rangeRuleCases } from "./ranges/rules.ts";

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
  ...functionCases,
  ...accessCases,
  ...rangeRuleCases,
  ...formulaCases,
  ...productCases,
  ...randomCases,
];
