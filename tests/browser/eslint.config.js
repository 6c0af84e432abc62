import js from "@eslint/js";
import globals from "globals";

// The tests hand functions to the browser, so they use its globals too.
export default [
  js.configs.recommended,
  { languageOptions: { globals: globals.browser }, rules: { eqeqeq: "error", "prefer-const": "error" } },
  { files: ["tests/**"], languageOptions: { globals: globals.node } },
];
