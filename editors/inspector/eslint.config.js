// Run from the repository's root, so that it reaches the page: `npm run lint`.

import css from "@eslint/css";
import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import typescript from "typescript-eslint";

const MARKUP = ["innerHTML", "outerHTML", "insertAdjacentHTML"];

export default defineConfig(
  {
    files: ["**/*.js"],
    extends: [js.configs.recommended, typescript.configs.recommendedTypeChecked],
    languageOptions: {
      parserOptions: { project: "tsconfig.json", tsconfigRootDir: import.meta.dirname },
    },
    rules: {
      eqeqeq: "error",
      // The type checker knows the globals.
      "no-undef": "off",
      "no-restricted-properties": ["error", ...MARKUP.map((property) => ({ property }))],
      "@typescript-eslint/no-floating-promises": [
        "error",
        { allowForKnownSafeCalls: [{ from: "package", name: "test", package: "node:test" }] },
      ],
    },
  },
  {
    files: ["**/*.css"],
    language: "css/css",
    plugins: { css },
    extends: ["css/recommended"],
    rules: {
      "css/no-invalid-properties": ["error", { allowUnknownVariables: true }],
      "css/use-baseline": ["error", { available: "newly", allowProperties: ["accent-color"] }],
    },
  },
);
