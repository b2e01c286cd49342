/** The process in which one contender runs. */
import { serve } from "./harness/service.ts";
import { loadSuite } from "./suites.ts";

serve(loadSuite);
