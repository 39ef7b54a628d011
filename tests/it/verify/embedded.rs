//! Notebooks and components can be SAFE, and are held to the same rules.

use super::*;

fn notebook(code: &str) -> String {
    let cell = json!({"cell_type": "code", "metadata": {}, "outputs": [], "source": code.split_inclusive('\n').collect::<Vec<_>>()});
    format!("{:#}\n", json!({"cells": [cell], "metadata": {}, "nbformat": 4}))
}

#[test]
fn a_notebook_follows_a_proved_rename_and_has_to_run_for_a_diff() {
    let project = shop(&[(
        "study.ipynb",
        &notebook("from shop.cart import total\nfor size in [1]:\n\tprint(total([size]))\n"),
    )]);
    assert_verdict(&once(&project, &["rename", "shop/cart.py", "total", "due", "--verify"], "", &[]), "SAFE");
    let edit = [("study.ipynb", "in [1]", "in [2]")];
    judged(&project, &edit, &[], "UNPROVEN: study.ipynb");
    judged(&project, &[("shop/cart.py", "def total", "def due")], &[], "UNSAFE: study.ipynb");
    project.write("tests/test_study.py", "import json\n\ndef test_it():\n    exec(''.join(json.load(open('study.ipynb'))['cells'][0]['source']))\n");
    judged(&project, &edit, &[], "SAFE");
}

const COMPONENT: &str = r#"<script setup>
import { total } from "./cart.js"

const props = defineProps(["prices"])
const currency = "EUR"
const note = "none"
function shown() {
  return total(props.prices).toFixed(2)
}
</script>

<template>
  <p :title="currency">{{ shown() }} {{ total(prices) }}</p>
  <i v-if="!prices.length">{{ note }}</i>
</template>
"#;

const TEST: &str = r#"import { expect, test } from "vitest";
import { createSSRApp } from "vue";
import { renderToString } from "vue/server-renderer";
import Cart from "./Cart.vue";

test("shows", async () => expect(await renderToString(createSSRApp(Cart, { prices: [1, 2] }))).toContain("3.00"));
"#;

#[test]
fn the_script_and_the_template_of_a_component_are_counted() {
    let project = with_packages(
        "web/node_modules",
        &[
            ("package.json", r#"{"type": "module", "scripts": {"test": "vitest"}}"#),
            (
                "vite.config.js",
                "import vue from '@vitejs/plugin-vue';\nexport default { plugins: [vue()] };\n",
            ),
            ("cart.js", "export const total = (prices) => prices.reduce((a, b) => a + b);\n"),
            ("Cart.vue", COMPONENT),
            ("Cart.test.js", TEST),
        ],
    );
    assert_verdict(&once(&project, &["rename", "cart.js", "total", "due", "--verify"], "", &[]), "SAFE");
    let edits = [
        ("Cart.vue", "\"EUR\"", "\"CHF\""),
        ("Cart.vue", "toFixed(2)", "toFixed(1 + 1)"),
        ("Cart.vue", "total(prices)", "+total(prices)"),
    ];
    judged(&project, &edits, &[], "SAFE");
    judged(&project, &[("Cart.vue", "\"none\"", "null")], &[], "UNPROVEN: Cart.vue:14");
    judged(&project, &[("Cart.vue", "<i v-if", "<i hidden v-if")], &[], "UNPROVEN: changes outside its code");
}
