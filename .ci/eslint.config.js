import css from "@eslint/css";
import js from "@eslint/js";
import globals from "globals";

export default [
  { files: ["**/*.{js,mjs}"], ...js.configs.recommended, languageOptions: { globals: globals.browser } },
  // A test runs in Node, and hands some of its functions to the browser.
  { files: ["testdata/**/*.mjs"], languageOptions: { globals: globals.node } },
  { files: ["grammar/vscode/*.js"], languageOptions: { sourceType: "commonjs" } },
  {
    files: ["**/*.css"],
    language: "css/css",
    plugins: { css },
    rules: {
      ...css.configs.recommended.rules,
      // The colours are declared in a file of their own.
      "css/no-invalid-properties": ["error", { allowUnknownVariables: true }],
      // Without these two properties the page still works.
      "css/use-baseline": ["error", { available: "newly", allowProperties: ["resize", "user-select"] }],
    },
  },
];
