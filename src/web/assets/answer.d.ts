// The parts of the server's answers that the page reads.

export interface Gate {
  name: string;
  status: "passed" | "failed" | "skipped";
  detail: string;
}

export interface Site {
  step: string;
  site: string;
  text: string;
  reason: string;
  decision?: "included" | "by_hand" | "left";
  group: string;
}

export interface Group {
  id: string;
  step: string;
  reason: string;
  receiver?: string;
  likely: "include" | "exclude";
}

export interface Plan {
  instructions: { id: string; action: string; include_sites?: string[]; exclude_sites?: string[]; accept?: string[] }[];
}

export interface Answer {
  status: "applied" | "refused" | "invalid" | "unsafe";
  changes: unknown[];
  diff: string;
  refusal: {
    step: string | null;
    code: string;
    message: string;
    locations: { path: string; line: number; column: number; label?: string }[];
    acceptable?: boolean;
  } | null;
  inferred: Site[];
  uncertain: Site[];
  groups: Group[];
  observed: Site[];
  warnings: string[];
  verification: {
    verdict: string;
    reason: string;
    gates: Gate[];
    missing_tests: { path: string; line: number; hint: string }[];
    differences: { path: string; input: string; before: string; after: string }[];
    culprit: { step: string; diff: string; failure: string } | null;
    warnings: string[];
  } | null;
  repository?: string | null;
  plan?: Plan | null;
  steps?: Record<string, string>;
  explanation?: { message: string; lines: string[] } | null;
  files?: { path: string; status: string; origin: string | null; changed_nodes: string[] }[];
  review?: { symbols: Record<string, string[]> } | null;
  preview?: number | null;
}

export interface Standing {
  running: boolean;
  preview: number | null;
  written: { preview: number; goal: string; files: number } | null;
}
