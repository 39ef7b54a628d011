// The parts of the server's answers that the page reads.

export interface Gate {
  name: string;
  status: "passed" | "failed" | "skipped";
  detail: string;
}

interface Site {
  site: string;
  text: string;
  reason: string;
}

export interface Answer {
  status: "applied" | "refused" | "invalid" | "unsafe";
  changes: unknown[];
  diff: string;
  refusal: { message: string; locations: { path: string; line: number; column: number; label?: string }[] } | null;
  inferred: Site[];
  uncertain: Site[];
  warnings: string[];
  verification: {
    verdict: string;
    reason: string;
    gates: Gate[];
    missing_tests: { path: string; line: number; hint: string }[];
    differences: { path: string; input: string; before: string; after: string }[];
    warnings: string[];
  } | null;
  plan?: unknown;
  files?: { path: string; status: string; origin: string | null; changed_nodes: string[] }[];
  review?: { symbols: Record<string, string[]> } | null;
  preview?: number | null;
}
