//! Random TypeScript functions that pass `tsc --strict` and mix jumps, handlers, closures and narrowing.

use std::ops::Range;

/// `flip` steers the branches, `note` records a value and may throw, `poke` runs the closures that were kept.
pub(super) const WORLD: &str = "
let state = 0;
let trace: unknown[] = [];
let kept: (() => number)[] = [];

const draw = (): number => (state = (state * 1103515245 + 12345) % 2147483647) % 100;
export const flip = (): boolean => draw() < 50;
export const maybe = (): string | undefined => (flip() ? `${draw()}` : undefined);
export const keep = (closure: () => number): number => kept.push(closure);
export const poke = (): number => trace.push(kept.map((closure) => closure()));

export function note(value: unknown): number {
  trace.push(value);
  if (draw() < 6) throw new Error();
  return draw();
}

export class Box {
  count = 0;
  label: string | undefined = maybe();
  bump(): number {
    return ++this.count;
  }
}

export function observe(host: (box: Box, list: number[]) => number): string {
  const runs = [];
  for (let seed = 1; seed <= 30; seed++) {
    [state, trace, kept] = [seed * 7919, [], []];
    const [box, list] = [new Box(), [1, 2, 3]];
    for (const step of [() => trace.push(host(box, list)), poke]) {
      try {
        step();
      } catch (error) {
        trace.push(`${error}`);
      }
    }
    runs.push([trace, box, list]);
  }
  return JSON.stringify(runs);
}
";

/// One file, and the places in it at which something can be refactored.
#[derive(Default)]
pub(super) struct Generated {
    pub(super) text: String,
    pub(super) expressions: Vec<Range<usize>>,
    pub(super) statements: Vec<Range<usize>>,
    pub(super) bindings: Vec<Range<usize>>,
    state: u64,
    /// The numbers in scope, and whether each can be assigned.
    variables: Vec<(String, bool)>,
    semicolon: &'static str,
}

impl Generated {
    pub(super) fn new(seed: u64) -> Self {
        let semicolon = if seed.is_multiple_of(3) { "" } else { ";" };
        let mut it = Self { state: seed, semicolon, ..Self::default() };
        it.line(0, "import { Box, flip, keep, maybe, note, poke } from \"./world\"");
        it.text.push_str("\nexport function host(box: Box, list: number[]): number {\n");
        it.line(1, "let text = maybe()");
        it.line(1, "let total = 0");
        it.variables.push(("total".to_owned(), true));
        it.block(1, false);
        it.line(1, "return total");
        it.text.push_str("}\n");
        it
    }

    pub(super) fn below(&mut self, limit: usize) -> usize {
        self.state =
            self.state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.state >> 33) as usize % limit
    }

    fn block(&mut self, depth: usize, is_in_loop: bool) {
        let (known, mut starts) = (self.variables.len(), Vec::new());
        for _ in 0..if depth == 1 { 6 } else { 1 + self.below(3) } {
            starts.push(self.text.len());
            self.statement(depth, is_in_loop);
            self.statements.extend(starts.iter().rev().take(3).map(|&start| start..self.text.len() - 1));
        }
        self.variables.truncate(known);
    }

    fn statement(&mut self, depth: usize, is_in_loop: bool) {
        let nested = |this: &mut Self, head: &str, is_in_loop| {
            this.template(depth, head);
            this.text.push('\n');
            this.block(depth + 1, is_in_loop);
        };
        match self.below(if depth < 4 { 17 } else { 12 }) {
            0..=2 => {
                let (name, is_let) = (format!("v{}", self.text.len()), self.below(2) == 0);
                let start = self.text.len() + 2 * depth + if is_let { "let ".len() } else { "const ".len() };
                self.line(depth, &format!("{} {name} = #", if is_let { "let" } else { "const" }));
                self.bindings.push(start..start + name.len());
                return self.variables.push((name, is_let));
            }
            3..=9 => {
                let simple = [
                    "@ = #",
                    "@ += #",
                    "note(#)",
                    "flip() && note(#)",
                    "text = maybe()",
                    "box.count = #",
                    "list.push(#)",
                    "keep(() => $)",
                    "keep(() => @++)",
                    "poke()",
                ];
                let choice = simple[self.below(simple.len())];
                return self.line(depth, choice);
            }
            10 | 11 => {
                let jumps = [
                    "if (flip()) return #",
                    "if (flip()) throw new Error()",
                    "if (flip()) break",
                    "if (flip()) continue",
                ];
                let choice = jumps[self.below(if is_in_loop { 4 } else { 2 })];
                return self.line(depth, choice);
            }
            12 => nested(self, "if (# > 40 && flip()) {", is_in_loop),
            13 => {
                nested(self, "if (flip()) {", is_in_loop);
                nested(self, "} else if (# > 40) {", is_in_loop);
            }
            14 => nested(self, "for (let round = 0; round < 3 && # !== -1; round++) {", true),
            15 => {
                nested(self, "try {", is_in_loop);
                nested(self, "} catch {", is_in_loop);
            }
            _ => {
                nested(self, "try {", is_in_loop);
                nested(self, "} finally {", false);
            }
        }
        self.template(depth, "}\n");
    }

    fn line(&mut self, depth: usize, template: &str) {
        self.template(depth, &format!("{template}{}\n", self.semicolon));
    }

    fn template(&mut self, depth: usize, template: &str) {
        self.text.push_str(&"  ".repeat(depth));
        self.fill(template, 2);
    }

    /// `#` stands for a number, `$` for a variable, and `@` for one that can be assigned.
    fn fill(&mut self, template: &str, budget: usize) {
        for character in template.chars() {
            match character {
                '#' => self.number(budget),
                '$' | '@' => {
                    let names: Vec<_> = self
                        .variables
                        .iter()
                        .filter(|it| it.1 || character == '$')
                        .map(|it| it.0.clone())
                        .collect();
                    let index = self.below(names.len());
                    self.text.push_str(&names[index]);
                }
                _ => self.text.push(character),
            }
        }
    }

    fn number(&mut self, budget: usize) {
        const SIMPLE: [&str; 7] = ["$", "$", "$", "box.count", "list.length", "box.bump()", "@++"];
        const COMPOUND: [&str; 9] = [
            "note(#)",
            "(# + #)",
            "(# - #)",
            "Math.max(#, #)",
            "(flip() ? # : #)",
            "(list.pop() ?? #)",
            "(text ? text.length : #)",
            "(box.label ? box.label.length : #)",
            "[1, 2].map((item) => item + #)[1]",
        ];
        let start = self.text.len();
        let options: &[&str] = if budget == 0 || self.below(3) == 0 { &SIMPLE } else { &COMPOUND };
        let choice = options[self.below(options.len())];
        self.fill(choice, budget.saturating_sub(1));
        self.expressions.push(start..self.text.len());
    }
}
